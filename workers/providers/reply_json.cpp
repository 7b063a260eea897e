#include "workers/providers/reply_json.hpp"

#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {

value parse_reply_json(std::string_view body) {
  if (constexpr std::string_view bom = "\xEF\xBB\xBF"; body.starts_with(bom)) {
    body.remove_prefix(bom.size());
  }
  if (auto document = parse_json(body)) {
    return std::move(*document);
  }
  return parse_json(repair_json_strings(to_valid_utf8(body))).value_or(value{});
}

}  // namespace mkfan
