#pragma once

#include "base/diagnostic.hpp"
#include "frontends/http/http_server.hpp"
#include "runtime/value/value.hpp"

namespace mkfan::serving {

inline constexpr const char* json_type = "application/json; charset=utf-8";

[[nodiscard]] web_reply json_reply(const value& document, int status = 200);
/// The envelope that the commands print for a refusal.
[[nodiscard]] web_reply refusal(int status, std::vector<diagnostic> findings);
[[nodiscard]] web_reply refusal(int status, const char* code, std::string message, std::string remedy = {});
/// What `work` gives, or the refusal for what it throws.
[[nodiscard]] web_reply reply_or_refusal(const std::function<web_reply()>& work);

}  // namespace mkfan::serving
