#include "client/store/store_options.hpp"

#include <cstdlib>

#include "base/diagnostic.hpp"
#include "wire/local/local.hpp"
#include "wire/ports/names.hpp"

namespace mkfan {
namespace {

void read_secret(const char* variable, std::string& target) {
  if (const char* text = std::getenv(variable)) {
    target = text;
  }
}

}  // namespace

nats_options store_options::nats_with_secrets() const {
  nats_options complete = nats;
  complete.word = word;
  read_secret("MKFAN_NATS_PASSWORD", complete.password);
  read_secret("MKFAN_NATS_TOKEN", complete.token);
  return complete;
}

std::string store_options::local_folder() const {
  return state_dir.empty() ? default_state_dir() : state_dir;
}

port_set open_ports(const store_options& options) {
  return options.uses_nats() ? connect_nats(options.nats_with_secrets())
                             : open_local(options.local_folder(), options.word);
}

run_store open_store(const store_options& options) {
  return {open_ports(options), options.uses_nats() ? "" : options.local_folder()};
}

void require_connection(const run_store& store) {
  store.ports().messages->ping();
}

void require_reachable(const run_store& store) {
  require_connection(store);
  static_cast<void>(store.ports().keys->get("probe"));
}

bool is_plain_name(const std::string& text) {
  return is_valid_name(text);
}

void require_run_id(const std::string& run) {
  if (!is_valid_run_id(run)) {
    throw input_error{
        diagnostic{.code = "bad-run-id",
                   .message = "'" + run + "' is not a valid run id",
                   .remedy = "use 1 to 128 letters, digits or any of _.:+- but not just . or .."}};
  }
}

}  // namespace mkfan
