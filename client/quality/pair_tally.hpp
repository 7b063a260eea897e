#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "runtime/value/value.hpp"

namespace mkfan {

/// An answer or a gold cell, in a bounded size.
struct label {
  std::string identity;             ///< Equal for equal labels. Empty for a failed row.
  std::optional<std::string> text;  ///< To show, and so maybe cut. Nothing for a failed row.

  [[nodiscard]] static label of(const value& content);
  [[nodiscard]] value document() const { return text ? value{*text} : value{}; }
};

/// How often one label stood where another did: a confusion, or a flip.
struct label_pair {
  label from;
  label to;
  std::uint64_t count = 0;
  std::vector<std::string> examples;  ///< The first few branches.
};

/// Counts pairs of labels in bounded memory. Pure.
class pair_tally {
public:
  /// Pairs that first come after so many others are not counted. Each count is exact.
  static constexpr std::size_t most_pairs = 20'000;

  void add(const label& from, const label& to, std::string branch);
  [[nodiscard]] bool is_partial() const { return is_partial_; }
  /// Twenty at most, the commonest first.
  [[nodiscard]] std::vector<label_pair> commonest() const;

private:
  std::map<std::string, std::size_t> places_;
  std::vector<label_pair> pairs_;
  bool is_partial_ = false;
};

/// `[{FROM, TO, count, examples}]`
[[nodiscard]] value pairs_document(const std::vector<label_pair>& pairs, const char* from, const char* to);

}  // namespace mkfan
