#pragma once

#include "frontends/http/http_server.hpp"

namespace mkfan::serving {

inline constexpr const char* token_variable = "MKFAN_SERVE_TOKEN";

/// Turns a request away by its headers alone. With no `token`, only pages and programs of this process's user
/// get in, but for the probes and the metrics. With one, all that tells of runs needs it; the dashboard's own
/// files and the probes do not.
[[nodiscard]] std::optional<web_reply> screen_request(const web_request& request, const std::string& token);

}  // namespace mkfan::serving
