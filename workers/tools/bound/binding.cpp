#include "workers/tools/bound/binding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "runtime/check/shape.hpp"
#include "workers/config/config.hpp"
#include "workers/config/headers.hpp"
#include "workers/tools/builtin/search.hpp"
#include "workers/tools/exchange.hpp"

namespace mkfan {
namespace {

constexpr double longest_timeout_seconds = 86'400;
constexpr double widest_concurrency = 1'024;

shape shape_of(binding_kind kind, bool is_hook) {
  using enum field_type;
  shape expected;
  switch (kind) {
    case binding_kind::command:
      expected = {.noun = "a command binding", .fields = {{"command"}, {"env", list}}};
      break;
    case binding_kind::http:
      expected = {.noun = "an http binding",
                  .fields = {{"http", text}, {"token_env", text}, {"token_header", text}}};
      break;
    case binding_kind::mcp:
      expected = {.noun = "an mcp binding", .fields = {{"mcp"}, {"tool", text}, {"env", list}}};
      break;
  }
  std::vector<field>& fields = expected.fields;
  fields.insert(fields.end(),
                {{"timeout_seconds"}, {"max_output_bytes", count, 1}, {"concurrency", count, 1}});
  if (!is_hook) {
    fields.insert(fields.end(), {{"effect", choice, 0, "read|effect|write"},
                                 {"idempotent", flag},
                                 {"returns", choice, 0, "text|json"}});
  }
  return expected;
}

class binding_reader {
public:
  binding_reader(const runtime_config& config, findings& found, yaml_path path, const value& block)
      : config_{config}, found_{found}, path_{std::move(path)}, block_{block}, keys_{key_variables(config)} {}

  binding read(bool is_hook) {
    bound_ = {.name = path_.steps.back(), .is_hook = is_hook};
    if (!read_kind()) {
      return bound_;
    }
    check_shape(found_, path_, block_, shape_of(bound_.kind, is_hook));
    read_limits();
    bound_.traits.read_only = is_hook || block_["effect"].text() == "read";
    bound_.traits.idempotent = bound_.traits.read_only || block_["idempotent"].truthy();
    bound_.traits.gives_value = block_["returns"].text() == "json";
    if (bound_.kind == binding_kind::http) {
      read_endpoint();
    } else {
      read_program(bound_.kind == binding_kind::mcp ? "mcp" : "command");
      bound_.remote_name = block_["tool"].is_null() ? bound_.name : block_["tool"].text();
    }
    return bound_;
  }

private:
  void refuse(const yaml_path& path, std::string message, std::string remedy) {
    found_.at_value(path, severity::error, "invalid-value", std::move(message), std::move(remedy));
  }

  bool read_kind() {
    int given = 0;
    using enum binding_kind;
    for (const auto& [key, kind] : {std::pair{"command", command}, {"http", http}, {"mcp", mcp}}) {
      if (block_.entries().contains(key)) {
        bound_.kind = kind;
        ++given;
      }
    }
    if (given != 1) {
      found_.at_key(path_, severity::error, "invalid-binding",
                    fmt::format("'{}' needs exactly one of 'command', 'http' and 'mcp'", bound_.name),
                    fmt::format("write, for example, {}: {{command: [./program, argument]}}", bound_.name));
    }
    return given == 1;
  }

  double at_most(const std::string& key, double most, double fallback) {
    const double number = block_[key].number_or(fallback);
    if (number > most) {
      refuse(path_ / key, fmt::format("'{}' can be {} at most", key, most), "lower it");
    }
    return number > 0 ? std::min(number, most) : fallback;
  }

  void read_limits() {
    if (const value& given = block_["timeout_seconds"]; !given.is_null() && !(given.number_or(0) > 0)) {
      refuse(path_ / "timeout_seconds", "'timeout_seconds' must be a number above 0",
             "write a number such as 30, without quotes or a unit");
    }
    using seconds = std::chrono::duration<double>;
    bound_.timeout = std::chrono::ceil<std::chrono::milliseconds>(
        seconds{at_most("timeout_seconds", longest_timeout_seconds, seconds{bound_.timeout}.count())});
    bound_.max_output_bytes = static_cast<std::size_t>(
        at_most("max_output_bytes", limits::reply_bytes, static_cast<double>(bound_.max_output_bytes)));
    bound_.concurrency = static_cast<std::size_t>(
        at_most("concurrency", widest_concurrency, static_cast<double>(bound_.concurrency)));
  }

  [[nodiscard]] bool is_withheld(const std::string& name) const {
    return name.starts_with("MKFAN_NATS_") || std::find(keys_.begin(), keys_.end(), name) != keys_.end();
  }

  /// The value of a variable that the binding asks for by name.
  std::string granted(const yaml_path& path, const std::string& name) {
    if (name.empty() || word_length(name) != name.size()) {
      refuse(path, "this must be the name of a variable",
             "write a name such as CRM_TOKEN, and set it in the environment or in .env");
    } else if (is_withheld(name)) {
      refuse(path, fmt::format("{} holds a credential of mkfan's, which is not passed on", name),
             "give the tool a key of its own, in another variable");
    }
    std::string content = config_.environment.get(name);
    if (content.empty()) {
      bound_.traits.problem = fmt::format("{} is not set", name);
    }
    return bound_.secrets.emplace_back(std::move(content));
  }

  void read_environment() {
    std::map<std::string, std::string> variables;
    const std::set<std::string> for_headers = header_variables(config_);
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string_view assignment{*entry};
      const std::string name{assignment.substr(0, assignment.find('='))};
      if (!is_withheld(name) && !for_headers.contains(name) && name != search_key_variable &&
          name != idempotency_variable) {
        variables.emplace(name, assignment);
      }
    }
    const value_list& names = block_["env"].items();
    for (std::size_t i = 0; i < names.size(); ++i) {
      variables[names[i].text()] = names[i].text() + "=" + granted(path_ / "env" / i, names[i].text());
    }
    for (auto& [name, assignment] : variables) {
      bound_.program.environment.push_back(std::move(assignment));
    }
  }

  void read_program(const std::string& key) {
    const value_list& words = block_[key].items();
    if (words.empty()) {
      refuse(path_ / key, fmt::format("'{}' must be a list: the program, then its arguments", key),
             "write [./program, argument]; no shell splits or expands them");
      return;
    }
    for (std::size_t i = 0; i < words.size(); ++i) {
      check_field(found_, path_ / key / i, words[i], {key, field_type::text});
      bound_.program.arguments.push_back(words[i].text());
    }
    bound_.program.folder = std::filesystem::absolute(std::filesystem::path{config_.project_folder} / ".");
    read_environment();
    bound_.traits.backend = fmt::format("{} {}", key, words.front().text());
    if (!can_start(bound_.program)) {
      bound_.traits.problem = fmt::format("{} is not found, or not executable", words.front().text());
    }
  }

  void read_endpoint() {
    const std::string& url = block_["http"].text();
    if (block_["http"].if_string() != nullptr && host_of(url).empty()) {
      refuse(path_ / "http", "'http' is not a web address", "start it with https:// or http://");
    }
    bound_.traits.backend = "http " + host_of(url);  // The rest of a URL may hold a secret.
    bound_.endpoint = {.url = url,
                       .max_reply_bytes = bound_.max_output_bytes,
                       .ca_file = config_.environment.get("SSL_CERT_FILE")};
    const std::string* variable = block_["token_env"].if_string();
    const std::string& header = block_["token_header"].text();
    if (!header.empty() &&
        (variable == nullptr || !fits_in_header(header) || header.find_first_of(": ") != std::string::npos)) {
      refuse(path_ / "token_header", "'token_header' must be a header's name, beside 'token_env'",
             "write token_header: X-Api-Key and token_env: CRM_TOKEN");
    }
    if (variable != nullptr) {
      const std::string token{trim(granted(path_ / "token_env", *variable))};
      bound_.secrets = {token};
      if (!fits_in_header(token)) {
        bound_.traits.problem = fmt::format("{} holds a character that no header can", *variable);
      }
      bound_.endpoint.headers = {(header.empty() ? "Authorization: Bearer " : header + ": ") + token};
    }
  }

  const runtime_config& config_;
  findings& found_;
  yaml_path path_;
  const value& block_;
  std::vector<std::string> keys_;
  binding bound_;
};

}  // namespace

std::vector<binding> read_bindings(const runtime_config& config, findings& found) {
  const value& block = config.document.root["bindings"];
  if (!block.is_null()) {
    check_shape(found, {"bindings"}, block,
                {.noun = "'bindings'",
                 .fields = {{"tools", field_type::map}, {"hooks", field_type::map}},
                 .null_is_absent = true});
  }
  std::vector<binding> bindings;
  for (const std::string group : {"tools", "hooks"}) {
    for (const auto& [name, entry] : block[group].entries()) {
      bindings.push_back(
          binding_reader{config, found, {"bindings", group, name}, entry}.read(group == "hooks"));
    }
  }
  return bindings;
}

}  // namespace mkfan
