#pragma once

#include <string>

/// libcurl takes its proxy from the environment. These only put a name to it, for a message.
namespace mkfan {

/// The variable that names a proxy for `url`, such as "https_proxy"; empty if none does. `no_proxy` may
/// still exempt the host.
[[nodiscard]] std::string proxy_variable(const std::string& url);

/// What a 407 means. `proxy` is as in `http_reply`.
[[nodiscard]] std::string proxy_wants_password(const std::string& proxy);

}  // namespace mkfan
