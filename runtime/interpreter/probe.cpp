#include "runtime/interpreter/probe.hpp"

#include "runtime/interpreter/wording.hpp"

namespace mkfan {

std::size_t prompt_bytes(const model_request& request) {
  return request.call.system.size() + request.user.text().size();
}

void make_probe(model_request& request, call_result reply) {
  if (!request.original) {
    request.original = std::make_shared<const model_request>(request);
  }
  request.probes = std::make_shared<const doubt>(doubt{std::move(reply), prompt_bytes(request)});
  request.user.append(wording::padding(request.probes->prompt_bytes / 4));
}

call_result resolve_doubt(call_result doubted, call_result probe) {
  token_usage both = doubted.usage;
  both += probe.usage;
  call_result settled = std::move(probe.status == call_status::ok ? doubted : probe);
  settled.doubted = false;
  settled.usage = both;
  return settled;
}

std::optional<call_result> settled_reply(const model_request& request, const call_result& answer) {
  if (request.probes) {
    return resolve_doubt(request.probes->reply, answer);
  }
  return answer.doubted ? std::nullopt : std::optional{answer};
}

}  // namespace mkfan
