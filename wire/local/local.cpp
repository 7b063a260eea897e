#include "wire/local/local.hpp"

#include <sys/utsname.h>

#include <cstdlib>
#include <filesystem>

#include "base/diagnostic.hpp"
#include "wire/local/host_claim.hpp"
#include "wire/local/local_transport.hpp"
#include "wire/local/sqlite_stores.hpp"

namespace mkfan {
namespace {

std::string variable(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? "" : text;
}

}  // namespace

port_set open_local(const std::string& state_dir, const advice_wording& word) {
  const std::string folder = std::filesystem::absolute(state_dir);
  utsname host{};
  ::uname(&host);
  if (is_network_folder(folder)) {
    claim_store(folder, host.nodename);
  }
  require_own_store(folder, host.nodename, word);
  port_set opened = open_sqlite_stores(folder);
  opened.messages = make_local_transport();
  opened.word = word;
  return opened;
}

std::string default_state_dir() {
  if (auto chosen = variable("MKFAN_STATE_DIR"); !chosen.empty()) {
    return chosen;
  }
  // The XDG specification says to ignore a relative path.
  if (const auto state_home = variable("XDG_STATE_HOME"); state_home.starts_with('/')) {
    return state_home + "/mkfan";
  }
  if (const auto home = variable("HOME"); !home.empty()) {
    return home + "/.local/state/mkfan";
  }
  throw input_error{diagnostic{.code = "no-state-dir",
                               .message = "there is no folder to keep runs in, because HOME is not set",
                               .remedy = advise("name-state-dir")}};
}

}  // namespace mkfan
