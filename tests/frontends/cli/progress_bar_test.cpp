#include "frontends/terminal/progress_bar.hpp"

#include <gmock/gmock.h>
#include <pty.h>
#include <unistd.h>

#include "tests/support/captured_file.hpp"

namespace mkfan {
namespace {

using testing::HasSubstr;
using testing::Not;

progress_line halfway(std::vector<std::string> notes = {}) {
  progress_line line;
  line.observe({.label = "classify", .total = 10'000, .done = 4000}, 100);
  line.observe({"classify", 10'000, 5000, 3, 1'200'000, 4.5, std::move(notes)}, 110);
  return line;
}

TEST(ProgressLine, TheRateLeavesOutWhatWasDoneBefore) {
  EXPECT_EQ(halfway().render(85, {}),
            "classify  █████░░░░░  5,000/10,000  3 failed  100/s  50s left  1.2M tokens  $4.50");
}

TEST(ProgressLine, FitsEveryWidthAndKeepsWhatMattersMost) {
  const progress_line line = halfway({"waiting out a rate limit", "日本語\x1b[2J"});
  for (std::size_t width = 0; width < 200; ++width) {
    EXPECT_LE(display_width(line.render(width, {})), width);
    EXPECT_THAT(line.render(width, {}), Not(HasSubstr("\x1b")));
  }
  EXPECT_EQ(line.render(40, {}), "5,000/10,000  3 failed  waiting out a r…");
}

TEST(ProgressLine, TheRateFollowsTheRecentPace) {
  progress_line line;
  for (std::uint64_t second = 0; second <= 200; ++second) {
    line.observe({.total = 9000, .done = second + 49 * std::min<std::uint64_t>(second, 100)},
                 static_cast<double>(second));
  }
  EXPECT_THAT(line.render(200, {}), HasSubstr("  1/s  1h 05m left"));
  line.observe({.label = "reduce", .tokens = 7}, 201);
  EXPECT_EQ(line.render(200, {}), "reduce  7 tokens");
}

TEST(ProgressLine, SlowCallsStillHaveARate) {
  progress_line line;
  for (std::uint64_t second = 0; second <= 600; ++second) {
    line.observe({.total = 100, .done = second / 120 * 4}, static_cast<double>(second));
  }
  EXPECT_THAT(line.render(200, {}), HasSubstr("2/min  40m 00s left"));
}

TEST(ProgressBar, WritesNothingToAPipe) {
  const captured_file file;
  output_stream stream{file.get(), output_stream::on_failure::raise};
  progress_bar{stream}.update({.label = "map"});
  EXPECT_EQ(file.text(), "");
}

TEST(ProgressBar, DrawsOnATerminalAndClearsItself) {
  int reader = -1;
  int writer = -1;
  const winsize size{.ws_row = 24, .ws_col = 10};
  ASSERT_EQ(openpty(&reader, &writer, nullptr, nullptr, &size), 0);
  setenv("TERM", "xterm", 1);
  std::FILE* file = fdopen(writer, "w");
  output_stream stream{file, output_stream::on_failure::raise};
  progress_bar{stream}.update({.label = "map", .total = 4, .done = 1});
  std::fclose(file);
  std::string shown;
  for (char byte = 0; read(reader, &byte, 1) == 1;) {
    shown += byte;
  }
  close(reader);
  EXPECT_EQ(shown, "\r\x1b[Kmap  1/4\r\x1b[K");
}

}  // namespace
}  // namespace mkfan
