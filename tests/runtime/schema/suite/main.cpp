// Runs folders of the JSON Schema Test Suite through mkfan's validator. docs/schemas.md has the figures.

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "base/diagnostic.hpp"
#include "base/files/files.hpp"
#include "runtime/schema/schema.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

struct tally {
  std::size_t schemas = 0;
  std::size_t refused_schemas = 0;
  std::size_t passed = 0;
  std::size_t refused = 0;
  std::size_t stricter = 0;  ///< The suite calls the value valid, and mkfan does not.
  std::size_t laxer = 0;
};

void run_group(const std::string& file, const value& group, tally& counts) {
  ++counts.schemas;
  try {
    const json_schema schema{group["schema"], file};
    for (const value& test : group["tests"].items()) {
      const bool fits = !schema.violation(test["data"]);
      if (fits == test["valid"].truthy()) {
        ++counts.passed;
      } else {
        ++(fits ? counts.laxer : counts.stricter);
        fmt::print(stderr, "{}: {}: {}\n", fits ? "laxer" : "stricter", file, test["description"].text());
      }
    }
  } catch (const input_error& refusal) {
    ++counts.refused_schemas;
    counts.refused += group["tests"].items().size();
    fmt::print(stderr, "refused: {}\n", refusal.what());
  }
}

void run_folder(const std::filesystem::path& folder) {
  tally counts;
  for (const std::filesystem::path& file :
       std::set<std::filesystem::path>{std::filesystem::directory_iterator{folder}, {}}) {
    if (file.extension() == ".json") {
      const auto groups = parse_json(read_document(file));
      if (!groups) {
        throw std::runtime_error{file.string() + ": " + groups.error().message};
      }
      for (const value& group : groups->items()) {
        run_group(file.filename(), group, counts);
      }
    }
  }
  fmt::print("{}: {} of {} tests pass; {} refused, {} stricter, {} laxer; {} of {} schemas load\n",
             folder.string(), counts.passed, counts.passed + counts.refused + counts.stricter + counts.laxer,
             counts.refused, counts.stricter, counts.laxer, counts.schemas - counts.refused_schemas,
             counts.schemas);
}

}  // namespace
}  // namespace mkfan

int main(int count, char** arguments) try {
  if (count < 2) {
    throw std::runtime_error{"usage: schema_suite FOLDER..., such as the suite's tests/draft2020-12"};
  }
  std::for_each(arguments + 1, arguments + count, mkfan::run_folder);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
