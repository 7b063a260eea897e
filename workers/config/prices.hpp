#pragma once

#include "workers/config/provider_config.hpp"

/// What a provider's models cost and hold: as the config says, or else as the built-in catalogue does.
namespace mkfan {

/// For calls that carry `params`. Null when none is known. It lives as long as `provider`.
[[nodiscard]] const model_price* find_price(const provider_config& provider, std::string_view model,
                                            const value_map& params);

/// In tokens. Only the catalogue knows any.
[[nodiscard]] std::optional<std::int64_t> context_window(const provider_config& provider,
                                                         std::string_view model);

/// The day on which the catalogue was written, as `2026-12-31`.
[[nodiscard]] const std::string& catalogue_date();

/// Fills in `provider.prices` from a block's checked `prices`. @pre Its name and protocol are set.
void read_prices(const value& prices, provider_config& provider);

}  // namespace mkfan
