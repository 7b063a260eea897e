#pragma once

#include <cstdio>
#include <memory>

#include "client/tables/cell_format.hpp"
#include "client/tables/xml.hpp"

namespace mkfan {

/// Gathers the text of a cell from its runs, without the phonetic guides.
class rich_text {
public:
  void on_start(const xml_tag& tag) { in_guide_ = in_guide_ || tag.name == "rPh"; }
  /// @throws input_error, naming `file`, when it grows past the limit of a row.
  void on_end(std::string_view name, std::string_view text, const std::string& file);
  [[nodiscard]] std::string take() { return unescape_cell(std::exchange(text_, {})); }

private:
  std::string text_;
  bool in_guide_ = false;
};

/// The parts of an .xlsx file that its sheets share. The texts wait in a temporary file.
/// Everything throws `input_error` for a file that is damaged.
class workbook {
public:
  struct sheet {
    std::string name;
    std::string member;
    bool is_hidden = false;
  };

  explicit workbook(input_file file);

  [[nodiscard]] const input_file& file() const { return file_; }
  /// Those that hold cells, in the order of their tabs.
  [[nodiscard]] const std::vector<sheet>& sheets() const { return sheets_; }
  void read(const std::string& member, const xml_listener& listener) const;

  [[nodiscard]] std::string shared_text(std::size_t index) const;
  [[nodiscard]] shown_cell show(double number, std::size_t style) const;

private:
  struct relation {
    std::string id;
    std::string type;  ///< The last part of its URI.
    std::string member;
  };

  [[nodiscard]] std::vector<relation> relations_of(const std::string& member) const;
  void read_sheet_list(const std::string& member, const std::vector<relation>& relations);
  void read_styles(const std::string& member);
  void read_shared_texts(const std::string& member);

  input_file file_;
  std::vector<sheet> sheets_;
  bool counts_from_1904_ = false;
  std::vector<cell_format> styles_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> texts_{std::tmpfile(), std::fclose};
  std::vector<std::uint64_t> text_offsets_{0};  ///< One for each text, then the end.
};

/// A count or an index in an attribute; `fallback` if there is none.
[[nodiscard]] std::size_t index_in(std::string_view text, std::size_t fallback = 0);

}  // namespace mkfan
