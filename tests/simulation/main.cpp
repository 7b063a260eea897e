// usage: simulation [--seeds COUNT] [--first SEED]
// A seed that runs alone tells its story.

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "tests/simulation/scenario.hpp"

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape): a bad number may end it.
  const std::vector<std::string_view> flags{words + 1, words + count};
  const auto number = [&](std::string_view flag, std::uint64_t otherwise) {
    const auto found = std::find(flags.begin(), flags.end(), flag);
    return found != flags.end() && found + 1 != flags.end() ? std::stoull(std::string{found[1]}) : otherwise;
  };
  const std::uint64_t seeds = number("--seeds", 1000);
  const std::uint64_t first = number("--first", 1);
  mkfan::simulation::coverage seen;
  std::uint64_t failed = 0;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    if (const std::string broken = mkfan::simulation::simulate(seed, seen, seeds == 1); !broken.empty()) {
      fmt::print("seed {0}: {1} (run it alone with --first {0} --seeds 1)\n", seed, broken);
      std::fflush(stdout);
      ++failed;
    }
  }
  constexpr std::uint64_t seeds_that_show_everything = 1000;
  bool was_too_gentle = false;
  for (std::size_t each = 0; each < seen.counts.size(); ++each) {
    const bool is_missing = seeds >= seeds_that_show_everything && seen.counts.at(each) == 0;
    fmt::print("{:>8} {}{}\n", seen.counts.at(each), mkfan::simulation::sight_names.at(each),
               is_missing ? ": too gentle" : "");
    was_too_gentle = was_too_gentle || is_missing;
  }
  fmt::print("{} of {} seeds failed\n", failed, seeds);
  return failed == 0 && !was_too_gentle ? 0 : 1;
}
