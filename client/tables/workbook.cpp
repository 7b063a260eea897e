#include "client/tables/workbook.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <system_error>

#include "base/diagnostic.hpp"
#include "base/limits.hpp"
#include "client/tables/compression.hpp"

namespace mkfan {
namespace {

void require_kept(bool succeeded) {
  if (!succeeded) {
    throw std::system_error{errno, std::generic_category(),
                            "cannot keep a workbook's texts in a temporary file"};
  }
}

void require_at_most(std::size_t count, std::size_t most, const char* what, const std::string& file) {
  if (count > most) {
    throw input_error{{.code = "workbook-too-large",
                       .where = {file},
                       .message = fmt::format("the workbook has more than {} {}", most, what),
                       .remedy = "save the sheet as CSV UTF-8"}};
  }
}

}  // namespace

std::size_t index_in(std::string_view text, std::size_t fallback) {
  std::from_chars(text.data(), text.data() + text.size(), fallback);
  return fallback;
}

void rich_text::on_end(std::string_view name, std::string_view text, const std::string& file) {
  in_guide_ = in_guide_ && name != "rPh";
  if (name == "t" && !in_guide_) {
    require_at_most(text_.append(text).size(), limits::row_bytes, "bytes in a cell", file);
  }
}

workbook::workbook(input_file file) : file_{std::move(file)} {
  require_kept(texts_ != nullptr);
  const std::vector<relation> package = relations_of("");
  const auto main = std::ranges::find(package, "officeDocument", &relation::type);
  if (main == package.end()) {
    refuse_damaged(file_.name, "it holds no workbook");
  }
  const std::vector<relation> relations = relations_of(main->member);
  read_sheet_list(main->member, relations);
  if (const auto found = std::ranges::find(relations, "styles", &relation::type); found != relations.end()) {
    read_styles(found->member);
  }
  if (const auto found = std::ranges::find(relations, "sharedStrings", &relation::type);
      found != relations.end()) {
    read_shared_texts(found->member);
  }
}

void workbook::read(const std::string& member, const xml_listener& listener) const {
  const std::optional<byte_source> source = open_zip_member(file_, member);
  if (!source) {
    refuse_damaged(file_.name, "it lacks " + member);
  }
  read_xml(file_.name, *source, listener);
}

std::vector<workbook::relation> workbook::relations_of(const std::string& member) const {
  const std::filesystem::path folder = std::filesystem::path{member}.parent_path();
  const std::string name = std::filesystem::path{member}.filename();
  std::vector<relation> found;
  read(folder / "_rels" / (name + ".rels"), {[&](const xml_tag& tag) {
         if (const std::string_view type = tag["Type"]; tag.name == "Relationship") {
           found.push_back({std::string{tag["Id"]}, std::string{type.substr(type.rfind('/') + 1)},
                            (folder / tag["Target"]).lexically_normal().relative_path()});
           require_at_most(found.size(), limits::workbook_parts, "parts", file_.name);
         }
       }});
  return found;
}

void workbook::read_sheet_list(const std::string& member, const std::vector<relation>& relations) {
  std::map<std::string_view, const relation*> worksheets;
  for (const relation& each : relations) {
    if (each.type == "worksheet") {
      worksheets.emplace(each.id, &each);
    }
  }
  read(member, {[&](const xml_tag& tag) {
         counts_from_1904_ = counts_from_1904_ || tag["date1904"] == "1" || tag["date1904"] == "true";
         if (const auto found = worksheets.find(tag["id"]);
             tag.name == "sheet" && found != worksheets.end()) {
           sheets_.push_back({unescape_cell(tag["name"]), found->second->member,
                              !tag["state"].empty() && tag["state"] != "visible"});
           worksheets.erase(found);
         }
       }});
}

void workbook::read_styles(const std::string& member) {
  std::map<std::size_t, cell_format> spelled;
  std::string list;  // Other lists have elements of the same names.
  read(member, {[&](const xml_tag& tag) {
                  const std::size_t id = index_in(tag["numFmtId"]);
                  if (tag.name == "numFmts" || tag.name == "cellXfs") {
                    list = tag.name;
                  } else if (tag.name == "numFmt" && list == "numFmts") {
                    spelled.emplace(id, parse_cell_format(tag["formatCode"].substr(0, 255)));
                  } else if (tag.name == "xf" && list == "cellXfs") {
                    styles_.push_back(spelled.contains(id) ? spelled.at(id)
                                                           : builtin_cell_format(static_cast<int>(id)));
                  }
                  require_at_most(spelled.size() + styles_.size(), limits::workbook_parts, "styles",
                                  file_.name);
                },
                [&](std::string_view name, std::string_view /*text*/) { list = name == list ? "" : list; }});
}

void workbook::read_shared_texts(const std::string& member) {
  rich_text runs;
  read(member,
       {[&](const xml_tag& tag) { runs.on_start(tag); },
        [&](std::string_view name, std::string_view text) {
          runs.on_end(name, text, file_.name);
          if (name == "si") {
            const std::string whole = runs.take();
            require_kept(std::fwrite(whole.data(), 1, whole.size(), texts_.get()) == whole.size());
            text_offsets_.push_back(text_offsets_.back() + whole.size());
            require_at_most(text_offsets_.size(), limits::workbook_texts, "different texts", file_.name);
            require_at_most(text_offsets_.back(), limits::workbook_text_bytes, "bytes of text", file_.name);
          }
        }});
  require_kept(std::fflush(texts_.get()) == 0);
}

std::string workbook::shared_text(std::size_t index) const {
  if (index >= text_offsets_.size() - 1) {
    refuse_damaged(file_.name, "a cell names a text that is not there");
  }
  std::string text(text_offsets_[index + 1] - text_offsets_[index], '\0');
  require_kept(pread(fileno(texts_.get()), text.data(), text.size(),
                     static_cast<off_t>(text_offsets_[index])) == std::ssize(text));
  return text;
}

shown_cell workbook::show(double number, std::size_t style) const {
  static const cell_format general;
  return show_number(number, style < styles_.size() ? styles_[style] : general, counts_from_1904_);
}

}  // namespace mkfan
