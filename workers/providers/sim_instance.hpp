#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "runtime/schema/rule.hpp"

namespace mkfan {

/// What the simulator makes a reply from.
struct sim_material {
  /// The next words of the prompt, up to so many bytes.
  std::function<std::string(std::size_t)> excerpt;
  /// Decides between choices, and changes as words are taken.
  std::function<std::uint64_t()> die;
};

/// Makes values that fit a schema, by a few tries at each part. For one thread at a time.
class instance_maker {
public:
  /// Throws `input_error` for a schema that `--schema` would refuse.
  explicit instance_maker(const value& document);

  /// Its texts come to about `most_bytes`. When no try fits, it is the last try.
  [[nodiscard]] value make(const sim_material& material, std::size_t most_bytes);

private:
  using rule_list = std::vector<const schema::rule*>;

  value fitting(const rule_list& wanted, std::size_t most_bytes, std::size_t variant = 0);
  value guess(const rule_list& all, std::size_t most_bytes, std::size_t variant);
  value object(const rule_list& all, std::size_t most_bytes, std::size_t variant);
  value list(const rule_list& all, std::size_t most_bytes);
  value text(const rule_list& all, std::size_t most_bytes, std::size_t variant);
  [[nodiscard]] bool fits(const rule_list& wanted, const value& content) const;
  /// How many of the values now being made, each inside the last, are under the same rule as `all`.
  [[nodiscard]] std::size_t recursion(const rule_list& all) const;

  schema::rule_set rules_;
  std::map<const schema::rule*, std::string> pattern_examples_;
  const sim_material* material_ = nullptr;
  std::vector<rule_list> trail_;
  std::size_t tries_left_ = 0;
};

}  // namespace mkfan
