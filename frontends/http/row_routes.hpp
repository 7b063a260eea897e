#pragma once

#include "client/rows/row_browser.hpp"
#include "frontends/http/http_server.hpp"

/// The routes that give a run's rows.
namespace mkfan::serving {

[[nodiscard]] web_reply get_rows(const row_browser& rows, const std::string& run, const web_request& request);
[[nodiscard]] web_reply get_labels(row_browser& rows, const std::string& run, const web_request& request);
[[nodiscard]] web_reply get_export(const row_browser& rows, const std::string& run,
                                   const web_request& request);

}  // namespace mkfan::serving
