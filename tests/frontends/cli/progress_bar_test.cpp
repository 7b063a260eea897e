#include "frontends/terminal/progress_bar.hpp"

#include <gmock/gmock.h>
#include <pty.h>
#include <unistd.h>

#include "tests/support/captured_file.hpp"

namespace mkfan {
namespace {

using testing::HasSubstr;
using testing::Not;

run_progress halfway(std::vector<std::string> notes = {}) {
  return {"classify", 10'000, 5000, 3, 1'200'000, 4.5, std::move(notes), 100, 50};
}

TEST(ProgressLine, HasABarWhereThereIsRoom) {
  EXPECT_EQ(progress_line(halfway(), 85, {}),
            "classify  █████░░░░░  5,000/10,000  3 failed  100/s  50s left  1.2M tokens  $4.50");
}

TEST(ProgressLine, FitsEveryWidthAndKeepsWhatMattersMost) {
  const run_progress report = halfway({"waiting out a rate limit", "日本語\x1b[2J"});
  for (std::size_t width = 0; width < 200; ++width) {
    EXPECT_LE(display_width(progress_line(report, width, {})), width);
    EXPECT_THAT(progress_line(report, width, {}), Not(HasSubstr("\x1b")));
  }
  EXPECT_EQ(progress_line(report, 40, {}), "5,000/10,000  3 failed  waiting out a r…");
}

TEST(ProgressLine, SaysASlowRateByTheMinuteAndNoneThatIsUnknown) {
  EXPECT_THAT(progress_line({.total = 100, .done = 20, .rate = 1.0 / 30, .seconds_left = 2400}, 200, {}),
              HasSubstr("2/min  40m 00s left"));
  EXPECT_EQ(progress_line({.label = "reduce", .tokens = 7}, 200, {}), "reduce  7 tokens");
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
