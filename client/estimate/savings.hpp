#pragma once

#include <compare>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

/// Which savings would lower a run's bill, and by how much.
namespace mkfan {

struct saving_mix {
  bool cache = false;
  std::size_t pack = 1;  ///< Rows to a call.
  bool prefix_cache = false;
  bool batch = false;
  bool shows_row_last = false;  ///< As if each prompt were rewritten to end with what its row gives.

  auto operator<=>(const saving_mix&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

/// What a walk has found that a saving could work on, whichever were in force.
struct saving_chances {
  bool has_equal_rows = false;
  std::size_t pack = 0;  ///< The size to suggest, or 0 when no state can be packed.
  bool has_long_prefix = false;
  bool has_calls_to_batch = false;
  std::set<std::string>
      misordered;  ///< States whose prompts have much in common after the row's placeholder.
};

struct priced_mix {
  saving_mix mix;
  double low = 0;  ///< In USD.
  double high = 0;
};

struct saving_advice {
  priced_mix plain;
  std::vector<priced_mix> each;  ///< Those that pay alone.
  priced_mix best;
  std::optional<priced_mix>
      reordered;  ///< The prefix cache, if it pays more once `misordered` are rewritten.
  std::set<std::string> misordered;
};

[[nodiscard]] saving_advice advise_savings(const saving_chances& chances,
                                           const std::function<priced_mix(const saving_mix&)>& price);

}  // namespace mkfan
