#pragma once

#include "base/diagnostic.hpp"
#include "frontends/http/http_server.hpp"
#include "frontends/wording/wording.hpp"
#include "runtime/value/value.hpp"

namespace mkfan::serving {

inline constexpr const char* json_type = "application/json; charset=utf-8";

[[nodiscard]] web_reply json_reply(const value& document, int status = 200);
/// The envelope that the commands print for a refusal.
[[nodiscard]] web_reply refusal(int status, const char* code, std::string message, std::string remedy = {});
/// What `work` gives, or the refusal for what it throws. The dashboard's has the `controls` that its remedy
/// names.
[[nodiscard]] web_reply reply_or_refusal(const std::function<web_reply()>& work,
                                         const advice_wording& word = http_wording);

}  // namespace mkfan::serving
