#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "runtime/value/format.hpp"
#include "runtime/yaml/place.hpp"
#include "runtime/yaml/scalar.hpp"
#include "runtime/yaml/source_text.hpp"
#include "runtime/yaml/surprises.hpp"
#include "runtime/yaml/syntax.hpp"
#include "runtime/yaml/yaml.hpp"

namespace mkfan {
namespace {

/// What a node amounts to with its aliases expanded. An alias costs nothing here, but it does in a prompt.
struct weight {
  std::size_t nodes = 1;
  std::size_t bytes = 0;
  std::size_t depth = 0;
};

struct node {
  value content;
  std::shared_ptr<yaml_place> place;
  weight size;
  bool is_merge_key = false;
};

struct open_collection {
  std::size_t begin = 0;
  YAML::anchor_t anchor = YAML::NullAnchor;
  weight size;
  std::vector<node> members;  ///< For a map, keys and values in turn.
};

class document_builder : public YAML::EventHandler {
public:
  document_builder(std::shared_ptr<const source_text> source, quoted_scalars quoted)
      : source_{std::move(source)}, quoted_{std::move(quoted)}, surprises_{*source_} {}

  yaml_document finish() && {
    begin_node(source_->text().size());
    yaml_document document{std::move(root_.content), source_, root_.place};
    document.warnings = std::move(surprises_).warnings(*root_.place);
    document.warnings.insert(document.warnings.end(), warnings_.begin(), warnings_.end());
    return document;
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // The mark of an empty value is that of the next token, so the key before it serves better.
    const bool has_previous = !open_.empty() && !open_.back().members.empty();
    const std::size_t begin = has_previous ? open_.back().members.back().place->begin : offset_of(mark);
    add({.place = std::make_shared<yaml_place>(yaml_place{begin})}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    const std::size_t begin = begin_node(offset_of(mark));
    const auto quoted = quoted_.find(begin);
    node scalar{
        .content = type_scalar(quoted != quoted_.end() ? quoted->second : to_valid_utf8(text), tag, begin),
        .place = std::make_shared<yaml_place>(yaml_place{begin}),
        .size = {.bytes = text.size()},
        .is_merge_key = tag == "?" && text == "<<"};
    if (tag == "?") {
      surprises_.see_plain(begin, text, scalar.content);
    } else {
      surprises_.see_quoted(begin, scalar.content.text());
    }
    unended_ = scalar.place;
    add(std::move(scalar), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const std::size_t begin = begin_node(offset_of(mark));
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      refuse(begin, "this alias is inside the value that it names", "write the value out");
    }
    if (open_.size() + found->second.size.depth > limits::nesting_depth) {
      throw input_error{source_->at(begin, nested_too_deep())};
    }
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, tag, "tag:yaml.org,2002:seq", anchor);
  }

  void OnSequenceEnd() override {
    value_list items;
    auto place = std::make_shared<yaml_place>(yaml_place{open_.back().begin});
    for (const node& item : open_.back().members) {
      place->children[std::to_string(items.size())] = {item.place->begin, item.place};
      items.push_back(item.content);
    }
    close(std::move(items), std::move(place));
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, tag, "tag:yaml.org,2002:map", anchor);
  }

  void OnMapEnd() override {
    const std::vector<node>& members = open_.back().members;
    value_map entries;
    auto place = std::make_shared<yaml_place>(yaml_place{open_.back().begin});
    for (std::size_t i = 0; i + 1 < members.size(); i += 2) {
      if (members[i].is_merge_key) {
        merge(members[i + 1].content, *members[i + 1].place, entries, *place);
      }
    }
    std::map<std::string, std::size_t> own_keys;
    for (std::size_t i = 0; i + 1 < members.size(); i += 2) {
      if (!members[i].is_merge_key) {
        const std::string key = key_text(members[i]);
        const std::size_t offset = members[i].place->begin;
        if (const auto [first, fresh] = own_keys.emplace(key, offset); !fresh) {
          warn_of_duplicate(key, first->second, offset);
        }
        if (members[i + 1].content.is_null()) {
          surprises_.see_bare_key(offset, members[i].content.text());
        }
        place->children[key] = {offset, members[i + 1].place};
        entries.set(key, members[i + 1].content);
      }
    }
    close(std::move(entries), std::move(place));
  }

private:
  [[nodiscard]] std::size_t offset_of(const YAML::Mark& mark) const {
    return std::min(static_cast<std::size_t>(mark.pos), source_->text().size());
  }

  /// yaml-cpp does not say where a scalar ends, so it is taken to end where the next node begins.
  std::size_t begin_node(std::size_t offset) {
    if (unended_) {
      std::exchange(unended_, nullptr)->end = offset;
    }
    return offset;
  }

  [[noreturn]] void refuse(std::size_t offset, std::string message, std::string remedy,
                           std::string code = "yaml-syntax") const {
    throw input_error{source_->at(
        offset, {.code = std::move(code), .message = std::move(message), .remedy = std::move(remedy)})};
  }

  [[noreturn]] void refuse_tag(std::size_t offset, const std::string& tag) const {
    refuse(offset, fmt::format("cannot read this value under the tag '{}'", tag),
           "remove the tag, or quote text that starts with '!'");
  }

  [[nodiscard]] value type_scalar(const std::string& text, const std::string& tag, std::size_t offset) const {
    if (tag == "?") {
      return type_plain_scalar(text);
    }
    const std::optional<value> typed = tag == "!" ? value{text} : type_tagged_scalar(text, tag);
    if (!typed) {
      refuse_tag(offset, tag);
    }
    return *typed;
  }

  [[nodiscard]] std::string key_text(const node& key) const {
    if (key.content.if_map() != nullptr) {
      refuse(open_.back().begin, "YAML reads an unquoted {{…}} as a map inside a map",
             "put the placeholder in quotes: \"{{name}}\"", "unquoted-placeholder");
    }
    if (key.content.is_list()) {
      refuse(key.place->begin, "a key cannot be a list", "put the key in quotes");
    }
    return key.content.if_string() != nullptr
               ? key.content.text()
               : format_value(key.content.is_null() ? "null" : key.content, no_chunks()).text;
  }

  void warn_of_duplicate(const std::string& key, std::size_t first, std::size_t again) {
    warnings_.push_back(source_->at(again, {.level = severity::warning,
                                            .code = "duplicate-key",
                                            .message = fmt::format("'{}' replaces the same key on line {}",
                                                                   key, source_->at(first, {}).where.line),
                                            .remedy = "remove or rename one of the two"}));
  }

  /// `<<`: of several maps the first wins, so they are applied from the last.
  void merge(const value& from, const yaml_place& from_place, value_map& into, yaml_place& into_place) const {
    if (const value_list* maps = from.if_list()) {
      for (std::size_t i = maps->size(); i-- > 0;) {
        merge((*maps)[i], *from_place.children.at(std::to_string(i)).place, into, into_place);
      }
      return;
    }
    if (from.if_map() == nullptr) {
      refuse(from_place.begin, fmt::format("'<<' merges maps, and this is {}", from.kind_name()),
             "name a map, as in '<<: *base'");
    }
    for (const auto& [key, content] : from.entries()) {
      into_place.children[key] = from_place.children.at(key);
      into.set(key, content);
    }
  }

  void open(const YAML::Mark& mark, const std::string& tag, std::string_view own_tag, YAML::anchor_t anchor) {
    const std::size_t begin = begin_node(offset_of(mark));
    if (tag.size() > 1 && tag != own_tag) {
      refuse_tag(begin, tag);
    }
    open_.push_back({.begin = begin, .anchor = anchor, .size = {.depth = 1}});
  }

  void close(value content, std::shared_ptr<yaml_place> place) {
    const open_collection closed = std::move(open_.back());
    open_.pop_back();
    add({std::move(content), std::move(place), closed.size}, closed.anchor);
  }

  void add(node finished, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      anchors_[anchor] = finished;
    }
    if (open_.empty()) {
      root_ = std::move(finished);
      return;
    }
    weight& size = open_.back().size;
    size = {size.nodes + finished.size.nodes, size.bytes + finished.size.bytes,
            std::max(size.depth, finished.size.depth + 1)};
    if (size.nodes > limits::yaml_nodes || size.bytes > limits::document_bytes) {
      refuse(open_.back().begin,
             fmt::format("with its aliases expanded, this holds more than {} values or {} MiB",
                         limits::yaml_nodes, limits::document_bytes >> 20),
             "keep long lists in a file of their own, and pass it as an input", "too-large");
    }
    open_.back().members.push_back(std::move(finished));
  }

  std::shared_ptr<const source_text> source_;
  quoted_scalars quoted_;
  surprise_finder surprises_;
  std::vector<open_collection> open_;
  std::map<YAML::anchor_t, node> anchors_;
  std::shared_ptr<yaml_place> unended_;
  node root_{.place = std::make_shared<yaml_place>()};
  std::vector<diagnostic> warnings_;
};

}  // namespace

yaml_document parse_yaml(std::string_view text, const std::string& file) {
  const auto source = std::make_shared<const source_text>(text, file);
  document_builder builder{source, check_yaml_syntax(*source)};
  std::istringstream stream{source->text()};
  try {
    YAML::Parser{stream}.HandleNextDocument(builder);
  } catch (const YAML::Exception& failure) {
    throw input_error{
        source->at(static_cast<std::size_t>(std::max(failure.mark.pos, 0)),
                   {.code = "yaml-syntax",
                    .message = "not valid YAML: " + to_valid_utf8(failure.msg),
                    .remedy = "quote text that starts with '*' or '&', or holds '?' inside brackets"})};
  }
  return std::move(builder).finish();
}

}  // namespace mkfan
