#include "client/tables/xml.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <exception>
#include <memory>

#include "base/diagnostic.hpp"
#include "base/limits.hpp"

namespace mkfan {
namespace {

constexpr char namespace_separator = ' ';

std::string_view local_name(std::string_view name) {
  return name.substr(name.rfind(namespace_separator) + 1);
}

class xml_reader {
public:
  xml_reader(const std::string& file, const xml_listener& listener) : file_{file}, listener_{listener} {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), guarded<&xml_reader::start>, guarded<&xml_reader::end>);
    XML_SetCharacterDataHandler(parser_.get(), guarded<&xml_reader::characters>);
    XML_SetStartDoctypeDeclHandler(parser_.get(), guarded<&xml_reader::doctype>);
  }

  void read(const byte_source& source) {
    std::string block(64U << 10, '\0');
    for (std::size_t count = 1; count != 0 && listener_.wants_more();) {
      count = source(block);
      if ((bytes_since_tag_ += count) > limits::row_bytes + block.size()) {
        throw input_error{{.code = "row-too-large",
                           .where = {file_},
                           .message = fmt::format("a cell is larger than {} MiB", limits::row_bytes >> 20)}};
      }
      const XML_Status status =
          XML_Parse(parser_.get(), block.data(), static_cast<int>(count), count == 0 ? 1 : 0);
      if (thrown_) {
        std::rethrow_exception(thrown_);
      }
      if (status != XML_STATUS_OK && listener_.wants_more()) {
        refuse_damaged(file_, XML_ErrorString(XML_GetErrorCode(parser_.get())));
      }
    }
  }

private:
  /// No exception may pass through Expat.
  template <auto Handler, class... Arguments>
  static void guarded(void* data, Arguments... arguments) {
    auto& self = *static_cast<xml_reader*>(data);
    try {
      if (!self.thrown_ && self.listener_.wants_more()) {
        (self.*Handler)(arguments...);
      }
    } catch (...) {
      self.thrown_ = std::current_exception();
      XML_StopParser(self.parser_.get(), XML_FALSE);
    }
  }

  void start(const char* name, const char** attributes) {
    if (++depth_ > limits::nesting_depth) {
      refuse_damaged(file_, "its XML is nested too deeply");
    }
    listener_.on_start({local_name(name), attributes});
    passed_tag();
  }

  void end(const char* name) {
    --depth_;
    listener_.on_end(local_name(name), text_);
    passed_tag();
  }

  void characters(const char* text, int size) { text_.append(text, static_cast<std::size_t>(size)); }

  void doctype(const char* /*name*/, const char* /*system*/, const char* /*public_id*/, int /*has_subset*/) {
    refuse_damaged(file_, "its XML has a DOCTYPE");
  }

  void passed_tag() {
    text_.clear();
    bytes_since_tag_ = 0;
  }

  const std::string& file_;
  const xml_listener& listener_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{
      XML_ParserCreateNS(nullptr, namespace_separator), XML_ParserFree};
  std::string text_;
  std::size_t depth_ = 0;
  std::size_t bytes_since_tag_ = 0;
  std::exception_ptr thrown_;
};

}  // namespace

std::string_view xml_tag::operator[](std::string_view attribute) const {
  for (const char** each = attributes; *each != nullptr; each += 2) {
    if (local_name(each[0]) == attribute) {
      return each[1];
    }
  }
  return {};
}

void read_xml(const std::string& file, const byte_source& source, const xml_listener& listener) {
  xml_reader{file, listener}.read(source);
}

}  // namespace mkfan
