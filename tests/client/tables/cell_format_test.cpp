#include "client/tables/cell_format.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/support/values.hpp"

namespace mkfan {
namespace {

value shown(double number, std::string_view code, bool counts_from_1904 = false) {
  return show_number(number, parse_cell_format(code), counts_from_1904).content;
}

TEST(CellFormat, DatesAndTimesTakeIsoForm) {
  EXPECT_EQ(shown(46085, "d/m/yyyy"), "2026-03-04");
  EXPECT_EQ(shown(46085.75, "[$-409]mmm\\ d, yyyy h:mm AM/PM;@"), "2026-03-04T18:00:00");
  EXPECT_EQ(shown(46085.9999999, "yyyy-mm-dd"), "2026-03-05");
  EXPECT_EQ(shown(44623, "dd.mm.yy", true), "2026-03-04");
  EXPECT_EQ(shown(1, "yyyy"), "1900-01-01");
  EXPECT_EQ(shown(0.5, "h:mm"), "12:00:00");
  EXPECT_EQ(shown(1.25, "[h]:mm"), "30:00:00");
  EXPECT_EQ(shown(-1, "yyyy"), -1);
}

TEST(CellFormat, WordsInAFormatMakeNoDate) {
  for (const char* code :
       {"General", "0.0\" days\"", "[Red]#,##0", "#,##0\\ \\h", "0.00E+00", "[$USD] 0", "@"}) {
    EXPECT_EQ(shown(12, code), 12) << code;
  }
}

TEST(CellFormat, NumbersAreAsTheSheetShowsThem) {
  EXPECT_EQ(shown(0.1 + 0.2, "General"), 0.3);
  EXPECT_EQ(shown(0.255, "0%"), "25.5%");
  EXPECT_EQ(shown(501, "00000"), "00501");
  EXPECT_EQ(shown(1234567, "00000"), "1234567");
  EXPECT_EQ(shown(12345678, "000\\-00\\-0000"), "012-34-5678");
}

RC_GTEST_PROP(CellFormat, AMomentIsWrittenBackAsItWasRead, ()) {
  const double number = *rc::gen::inRange(61, 2'958'465) + *rc::gen::inRange(0, 86'400) / 86'400.0;
  const shown_cell cell = show_number(number, {cell_format::kind::date}, false);
  RC_ASSERT(number_behind(cell.content.text(), cell.type).value() == number);
}

RC_GTEST_PROP(CellFormat, EscapedTextReadsBack, ()) {
  const std::string text = *any_text() +
                           *rc::gen::element<std::string>("_x000D_", "_x", std::string(1, '\0'), "\uFFFF") +
                           *any_text();
  RC_ASSERT(unescape_cell(escape_cell(text)) == text);
  RC_ASSERT(unescape_cell(escape_cell("<r>" + text + "</r>")) == "<r>" + text + "</r>");
}

}  // namespace
}  // namespace mkfan
