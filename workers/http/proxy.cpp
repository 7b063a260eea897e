#include "workers/http/proxy.hpp"

#include "base/os/variable.hpp"
#include "base/text.hpp"

namespace mkfan {

std::string proxy_variable(const std::string& url) {
  // In libcurl's order. It does not read HTTP_PROXY.
  const bool is_https = ascii_lower(url).starts_with("https:");
  for (const char* name : {is_https ? "https_proxy" : "http_proxy", is_https ? "HTTPS_PROXY" : "http_proxy",
                           "all_proxy", "ALL_PROXY"}) {
    if (!process_variable(name).empty()) {
      return name;
    }
  }
  return {};
}

std::string proxy_wants_password(const std::string& proxy) {
  return (proxy.empty() ? "a proxy" : proxy) +
         " wants a user and a password; give its address as http://USER:PASSWORD@HOST:PORT";
}

}  // namespace mkfan
