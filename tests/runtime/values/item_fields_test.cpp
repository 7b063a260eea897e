#include "runtime/machine/item_fields.hpp"

#include <gmock/gmock.h>

#include <set>

#include "runtime/yaml/yaml.hpp"

namespace mkfan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

item_fields fields_of_rows(std::string_view machines_yaml) {
  const value documents = parse_yaml(machines_yaml, "test").root;
  machine_set machines;
  for (const auto& [name, document] : documents.entries()) {
    machines.emplace(name, build_machine(document));
  }
  return find_item_fields(machines, machines.at("top"), "rows");
}

TEST(ItemFields, FollowsTheListAndItsRowsIntoCallees) {
  const item_fields found = fields_of_rows(R"(
    top:
      states:
        other: {over: "{{others}}", prompt: "{{item.no}}"}
        pass: {call: inner, input: {list: "{{rows}}"}}
    inner:
      states:
        map: {over: "{{list}}", call: leaf, input: {row: "{{item}}", id: "#{{item.user.id}}"}}
    leaf:
      states:
        ask: {prompt: "{{row.body}}"}
        again: {call: leaf, input: {row: "{{row}}"}}
  )");
  EXPECT_THAT(std::set(found.keys.begin(), found.keys.end()), ElementsAre("body", "user"));
  const auto written = [](const char* path) { return testing::Field(&row_field::written, path); };
  EXPECT_THAT(found.certain, testing::IsSupersetOf({written("row.body"), written("item.user.id")}));
}

TEST(ItemFields, AListThatAStateReplacesIsNotHeldAgainstTheInput) {
  const item_fields found = fields_of_rows(R"(
    top:
      entry: widen
      states:
        widen: {prompt: "{{rows}}", parse: list, output: rows}
        map: {over: "{{rows}}", prompt: "{{item.added}}"}
  )");
  EXPECT_THAT(found.certain, IsEmpty());
}

}  // namespace
}  // namespace mkfan
