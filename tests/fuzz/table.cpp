#include <fstream>

#include "base/assert.hpp"
#include "base/files/temporary_folder.hpp"
#include "base/text.hpp"
#include "client/tables/read_rows.hpp"
#include "runtime/value/json.hpp"
#include "tests/fuzz/target.hpp"

namespace mkfan::fuzz {

/// A file is refused with a diagnostic, or gives as many rows as it says, all in valid UTF-8.
void try_input(std::string_view bytes) {
  static const temporary_folder folder;
  const std::string path = folder.path() + "/fuzz.csv";
  std::ofstream{path, std::ios::binary} << bytes;
  for (const read_options& options : {read_options{}, read_options{.item_keys = {"id", "ticket_text"}}}) {
    try {
      std::size_t rows = 0;
      const input_summary summary = read_rows(path, options, [&](const value& row) {
        MKFAN_ASSERT(!find_invalid_utf8(to_json(row)));
        ++rows;
      });
      MKFAN_ASSERT(summary.rows == rows);
    } catch (const input_error& refusal) {
      MKFAN_ASSERT(!find_invalid_utf8(refusal.what()));
    }
  }
}

}  // namespace mkfan::fuzz
