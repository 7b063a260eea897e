#include "base/assert.hpp"
#include "base/text.hpp"
#include "tests/fuzz/target.hpp"
#include "workers/providers/exchange.hpp"

namespace mkfan::fuzz {

/// Whatever a server sends, be it JSON, a stream or a web page, the result is valid text, and a reply that
/// is `ok` has been delivered.
void try_input(std::string_view bytes) {
  const provider_config provider{.base_url = "https://models.test"};
  for (const auto make : {make_openai_dialect, make_anthropic_dialect, make_ollama_dialect}) {
    const call_result result =
        read_exchange(*make(provider), {}, {.status = 200, .body = std::string{bytes}}, "", {}).result;
    MKFAN_ASSERT(!find_invalid_utf8(result.text) && !find_invalid_utf8(result.reasoning));
    MKFAN_ASSERT(result.status != call_status::ok || result.delivered == delivery::answered);
  }
}

}  // namespace mkfan::fuzz
