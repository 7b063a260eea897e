#include "runtime/machine/placeholder_check.hpp"

#include <gtest/gtest.h>

#include "frontends/wording/wording.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

std::string unprovided(const std::vector<std::string>& paths, std::string_view rows) {
  machine_state state;
  for (const std::string& path : paths) {
    state.input.push_back({.text = parse_template("{{" + path + "}}")});
  }
  placeholder_check check{row_fields({}, state)};
  const value list = parse_json(rows).value();
  for (const value& row : list.items()) {
    check.observe(row);
  }
  std::string text;
  for (const diagnostic& finding : check.findings({})) {
    text += to_string(finding, command_line_wording);
  }
  return text;
}

TEST(PlaceholderCheck, OneRowThatProvidesItIsEnough) {
  EXPECT_EQ(unprovided({"item", "index", "other.x", "item.a.b"}, R"([{}, {"a": {"b": null}}, 3])"), "");
  EXPECT_EQ(unprovided({"item.a"}, "[]"), "");
}

TEST(PlaceholderCheck, NamesTheNearestField) {
  EXPECT_EQ(unprovided({"item.txet", "item.txet"}, R"([{"id": 1}, {"text": 2}])"),
            "no row provides {{item.txet}} (did you mean {{item.text}}?)");
  EXPECT_EQ(unprovided({"item.user.nmae"}, R"([{"nmea": 1}, {"user": {"name": 2}}])"),
            "no row provides {{item.user.nmae}} (did you mean {{item.user.name}}?)");
  EXPECT_EQ(unprovided({"item.tickt_id"}, R"([{"Ticket ID": 1}])"),
            "no row provides {{item.tickt_id}} (did you mean {{item.ticket_id}}?)");
}

TEST(PlaceholderCheck, OtherwiseSaysWhatTheRowsHave) {
  EXPECT_EQ(unprovided({"item.summary"}, R"([{"id": 1, "x": 2}])"),
            "no row provides {{item.summary}} (item has: id, x)");
  EXPECT_EQ(unprovided({"item.text"}, R"(["a line"])"),
            "no row provides {{item.text}} (item has no fields in any row; use {{item}})");
}

}  // namespace
}  // namespace mkfan
