#include "base/assert.hpp"
#include "tests/fuzz/target.hpp"
#include "workers/providers/batch_client.hpp"
#include "workers/providers/result_lines.hpp"

namespace mkfan::fuzz {

/// Whatever a batch's results hold, a line is given only for its own number, and spoils no later download.
void try_input(std::string_view bytes) {
  constexpr std::uint64_t most_lines = 16;
  result_lines lines{"t", most_lines};
  lines.file().append(bytes);
  static_cast<void>(lines.index(0));
  lines.file().append(R"({"custom_id": "t-3"})");
  MKFAN_ASSERT(lines.index(1) && !lines.text_of(3).empty());
  for (std::uint64_t line = 0; line <= most_lines; ++line) {
    const std::string_view text = lines.text_of(line);
    MKFAN_ASSERT(text.empty() || text.find(std::to_string(line) + '"') != text.npos);
  }
  const provider_error error{.message = std::string{bytes}, .evidence = "token_limit_exceeded"};
  MKFAN_ASSERT(read_queue_limit(error) >= 0);
}

}  // namespace mkfan::fuzz
