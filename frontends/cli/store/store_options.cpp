#include "frontends/cli/store/store_options.hpp"

#include <cstdlib>

#include "base/diagnostic.hpp"
#include "wire/local/local.hpp"
#include "wire/ports/names.hpp"

namespace mkfan {
namespace {

option& add_nats_url(option_list& options, nats_options& nats) {
  return options.add("--nats URL", nats.url, "The cluster's NATS server, or several with commas between")
      .env("MKFAN_NATS_URL");
}

void add_nats_details(option_list& options, nats_options& nats) {
  options.add("--namespace NS", nats.name_space, "Keeps teams that share a server apart")
      .env("MKFAN_NAMESPACE");
  options
      .add("--replicas N", nats.replicas,
           "Copies of what is stored: by default as many as the namespace has, at first 3 on a NATS cluster")
      .range(1, 5)
      .default_text.clear();
  options.add("--nats-creds FILE", nats.credentials_file, "A NATS credentials file")
      .env("MKFAN_NATS_CREDS")
      .file();
  options
      .add("--nats-user NAME", nats.user,
           "Log in with MKFAN_NATS_PASSWORD; for a token, set MKFAN_NATS_TOKEN instead")
      .env("MKFAN_NATS_USER");
  options.add("--nats-ca FILE", nats.ca_file, "Use TLS, and trust this authority")
      .env("MKFAN_NATS_CA")
      .file();
  options.add("--nats-cert FILE", nats.certificate_file, "Use TLS, and show this client certificate")
      .env("MKFAN_NATS_CERT")
      .file();
  options.add("--nats-key FILE", nats.key_file, "The key of that certificate").env("MKFAN_NATS_KEY").file();
}

void read_secret(const char* variable, std::string& target) {
  if (const char* text = std::getenv(variable)) {
    target = text;
  }
}

}  // namespace

nats_options store_options::nats_with_secrets(const advice_wording& word) const {
  nats_options complete = nats;
  complete.word = word;
  read_secret("MKFAN_NATS_PASSWORD", complete.password);
  read_secret("MKFAN_NATS_TOKEN", complete.token);
  return complete;
}

std::string store_options::local_folder() const {
  return state_dir.empty() ? default_state_dir() : state_dir;
}

void add_local_store_option(option_list& options, store_options& target) {
  options.group("Where runs are kept");
  options.add("--state-dir DIR", target.state_dir, "The local store; by default $XDG_STATE_HOME/mkfan")
      .env("MKFAN_STATE_DIR")
      .folder();
}

void add_store_options(option_list& options, store_options& target) {
  add_local_store_option(options, target);
  add_nats_url(options, target.nats);
  add_nats_details(options, target.nats);
}

void add_cluster_options(option_list& options, store_options& target) {
  options.group("The cluster");
  add_nats_url(options, target.nats).required();
  add_nats_details(options, target.nats);
}

port_set open_ports(const store_options& options, const advice_wording& word) {
  return options.uses_nats() ? connect_nats(options.nats_with_secrets(word))
                             : open_local(options.local_folder(), word);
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
