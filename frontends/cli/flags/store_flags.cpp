#include "frontends/cli/flags/store_flags.hpp"
#include "frontends/wording/wording.hpp"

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

}  // namespace

void add_local_store_flag(option_list& options, store_options& target) {
  target.word = program_wording();
  options.group("Where runs are kept");
  options.add("--state-dir DIR", target.state_dir, "The local store; by default $XDG_STATE_HOME/mkfan")
      .env("MKFAN_STATE_DIR")
      .folder();
}

void add_store_flags(option_list& options, store_options& target) {
  add_local_store_flag(options, target);
  add_nats_url(options, target.nats);
  add_nats_details(options, target.nats);
}

void add_cluster_flags(option_list& options, store_options& target) {
  target.word = program_wording();
  options.group("The cluster");
  add_nats_url(options, target.nats).required();
  add_nats_details(options, target.nats);
}

}  // namespace mkfan
