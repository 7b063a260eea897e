#pragma once

#include <string>
#include <string_view>

/// Proxies, firewalls and gateways answer in HTML, where the cause is buried in markup.
namespace mkfan {

[[nodiscard]] bool is_web_page(std::string_view body);
/// The page without its tags, styles and scripts. Entities stay as they are.
[[nodiscard]] std::string visible_text(std::string_view page);

}  // namespace mkfan
