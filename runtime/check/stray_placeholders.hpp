#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace mkfan {

/// Text that was meant as a placeholder, and that the language takes for plain text.
struct stray_placeholder {
  std::string written;  ///< As it stands in the template.
  std::string meant;    ///< The path that comes nearest, without braces.
};

/// What tells a slip from a prompt's own JSON or code.
struct template_setting {
  std::function<bool(const std::string&)> has_name;  ///< Whether a placeholder could read this root here.
  bool ignores_item = false;  ///< The state has `over`, and no placeholder of it tells the branches apart.
};

/// The first few in `source`. Pure.
[[nodiscard]] std::vector<stray_placeholder> find_stray_placeholders(std::string_view source,
                                                                     const template_setting& setting);

}  // namespace mkfan
