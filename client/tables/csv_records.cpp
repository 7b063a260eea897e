#include "client/tables/csv_records.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace mkfan {

csv_splitter::csv_splitter(char delimiter) {
  csv_init(&parser_, 0);
  csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
  // libcsv grows a cell by this much at a time, and its default of 128 bytes makes a long one slow.
  csv_set_blk_size(&parser_, limits::row_bytes / 64);
}

csv_splitter::outcome csv_splitter::feed(std::string_view line, std::size_t line_number) {
  if (finished_) {
    record_.line = line_number;
    record_.cells.clear();
    bytes_ = 0;
    finished_ = false;
  }
  bytes_ += line.size() + 1;
  for (line.remove_prefix(parse(line, CSV_STRICT)); !line.empty();
       line.remove_prefix(parse(line, CSV_STRICT))) {
    // Inside quotes, a stray quote leaves it unclear where the cell ends. Outside, it is a 5" disk.
    if (parser_.quoted != 0) {
      return outcome::bad_quote;
    }
    line.remove_prefix(parse(line.substr(0, 1), 0));
  }
  parse("\n", CSV_REPALL_NL);
  return finished_ ? outcome::record : outcome::inside_quotes;
}

std::size_t csv_splitter::parse(std::string_view text, unsigned char options) {
  const auto on_cell = [](void* bytes, std::size_t size, void* self) {
    static_cast<csv_splitter*>(self)->record_.cells.emplace_back(static_cast<const char*>(bytes), size);
  };
  const auto on_end = [](int /*terminator*/, void* self) {
    static_cast<csv_splitter*>(self)->finished_ = true;
  };
  csv_set_opts(&parser_, options);
  return csv_parse(&parser_, text.data(), text.size(), on_cell, on_end, this);
}

}  // namespace mkfan
