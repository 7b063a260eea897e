#pragma once

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "base/files/temporary_file.hpp"
#include "workers/http/message.hpp"

namespace mkfan {

/// A request whose body or reply may be too large for memory, or for any deadline.
struct blocking_request {
  std::string method = "GET";
  std::string body;                ///< Of a POST,
  temporary_file* file = nullptr;  ///< unless this is.
  /// With a name, the file is sent as the part `file` of a form, after these fields.
  std::string file_name;
  std::vector<std::pair<std::string, std::string>> fields;
  temporary_file* save_to = nullptr;  ///< Takes the body of a 2xx reply, at its end.
};

/// Makes the request on this thread, by the rules of `http_client`. It fails with `deadline` only once
/// nothing has moved for `patience`.
/// @throws std::system_error when a file cannot be used, or there is no descriptor left.
[[nodiscard]] http_reply perform(http_endpoint endpoint, const blocking_request& request,
                                 std::chrono::seconds patience);

}  // namespace mkfan
