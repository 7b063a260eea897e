#pragma once

#include <rapidcheck.h>

#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "runtime/value/json.hpp"
#include "runtime/value/list_store.hpp"

/// Generated values for property tests: `RC_GTEST_PROP(Suite, Name, (const value& content))`.
namespace mkfan {

/// How GoogleTest and rapidcheck show a value that holds no stored chunk.
inline std::ostream& operator<<(std::ostream& out, const value& content) {
  return out << to_json(content);
}

/// Valid UTF-8, rich in what quoting, cutting and templates get wrong.
inline rc::Gen<std::string> any_text() {
  static const std::vector<std::string> pieces{"a",  "b",    "Z",  "0",  " ",    "\n",   "\t",
                                               "\"", "'",    "\\", ",",  ":",    "#",    "{{",
                                               "}}", "\x01", "é",  "東", "🙂", "null", "1.5"};
  return rc::gen::map(
      rc::gen::scale(0.2, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))),
      [](const std::vector<std::string>& chosen) {
        std::string text;
        for (const std::string& piece : chosen) {
          text += piece;
        }
        return text;
      });
}

/// Any value of plain lists and maps, `depth` deep at most. It equals itself, so it holds no NaN.
inline rc::Gen<value> any_value(int depth = 3) {
  using namespace rc::gen;
  auto scalar = oneOf(just(value{}), cast<value>(arbitrary<bool>()), cast<value>(arbitrary<std::int64_t>()),
                      cast<value>(arbitrary<double>()), cast<value>(any_text()),
                      just(value{big_integer{"123456789012345678901234567890"}}));
  if (depth == 0) {
    return scalar;
  }
  const auto lists = withSize([depth](int size) {
    return resize(size / 16, container<value_list>(resize(size, any_value(depth - 1))));
  });
  const auto maps = mapcat(lists, [](const value_list& members) {
    return map(container<std::vector<std::string>>(members.size(), any_text()), [members](const auto& keys) {
      value_map entries;
      for (std::size_t i = 0; i < keys.size(); ++i) {
        entries.set(keys[i], members[i]);
      }
      return value{std::move(entries)};
    });
  });
  return oneOf(scalar, cast<value>(lists), maps);
}

/// Chunks kept in memory. It counts its loads, for tests of how little is read.
class memory_chunks : public list_store {
public:
  /// `items` as a chunked list of stored chunks, `per_chunk` in each.
  value store(const value_list& items, std::size_t per_chunk) {
    std::vector<chunk> chunks;
    for (std::size_t start = 0; start < items.size(); start += per_chunk) {
      const std::size_t count = std::min(per_chunk, items.size() - start);
      const auto first = items.begin() + static_cast<std::ptrdiff_t>(start);
      chunks.push_back({count, "chunk-" + std::to_string(stored_.size())});
      stored_[chunks.back().hash] = value_list(first, first + static_cast<std::ptrdiff_t>(count));
    }
    return chunked_list{std::move(chunks)};
  }

  value load(const std::string& hash) override {
    ++loads;
    return stored_.at(hash);
  }

  std::unique_ptr<list_builder> new_list() override { throw std::logic_error{"use stored_lists"}; }
  std::unique_ptr<grouping> new_grouping() override { throw std::logic_error{"use stored_lists"}; }

  std::size_t loads = 0;

private:
  std::map<std::string, value> stored_;
};

}  // namespace mkfan

template <>
struct rc::Arbitrary<mkfan::value> {
  static Gen<mkfan::value> arbitrary() { return mkfan::any_value(); }
};
