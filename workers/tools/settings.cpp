#include "workers/tools/settings.hpp"

#include <fmt/format.h>

#include "base/files/files.hpp"
#include "base/text.hpp"
#include "runtime/check/shape.hpp"
#include "workers/http/message.hpp"
#include "workers/tools/builtin/observation.hpp"

namespace mkfan {
namespace {

void check_tools_block(findings& found, const value& tools) {
  using enum field_type;
  const auto check = [&](const yaml_path& path, const value& block, std::vector<field> fields) {
    if (!block.is_null()) {
      const std::string noun = fmt::format("'{}'", to_string(path));
      check_shape(found, path, block, {.noun = noun, .fields = std::move(fields), .null_is_absent = true});
    }
  };
  check({"tools"}, tools, {{"search"}, {"kb"}, {"mail"}, {"fs"}});
  check({"tools", "search"}, tools["search"], {{"backend", choice, 0, "stub|fake|tavily"}, {"url", text}});
  check({"tools", "kb"}, tools["kb"], {{"backend", choice, 0, "stub|fake"}});
  check({"tools", "mail"}, tools["mail"], {{"backend", choice, 0, "stub|fake"}});
  check({"tools", "fs"}, tools["fs"],
        {{"backend", choice, 0, "stub|local"}, {"workspace", text}, {"write", flag}});
  if (const std::string* url = tools["search"]["url"].if_string(); url != nullptr && host_of(*url).empty()) {
    found.at_value({"tools", "search", "url"}, severity::error, "invalid-value", "'url' is not a web address",
                   "start it with https:// or http://");
  }
}

/// One of mklang's settings, whose variable beats the config.
std::string setting(const runtime_config& config, const std::string& variable, const value& configured) {
  const std::string set{trim(config.environment.get(variable))};
  return set.empty() ? input_text(configured) : set;
}

file_settings read_file_settings(const runtime_config& config, const tool_grants& grants) {
  const value& block = config.document.root["tools"]["fs"];
  std::string workspace = grants.workspace;
  std::string backend = "local";
  if (workspace.empty()) {
    workspace = setting(config, "MKLANG_FS_ROOT", block["workspace"]);
    backend = ascii_lower(setting(config, "MKLANG_FS_BACKEND", block["backend"]));
  } else if (!is_folder(workspace)) {
    throw input_error{diagnostic{.code = "bad-workspace",
                                 .message = fmt::format("the workspace '{}' is not a folder", workspace),
                                 .remedy = advise("create-workspace")}};
  }
  if (workspace == "~" || workspace.starts_with("~/")) {
    workspace.replace(0, 1, config.environment.get("HOME"));
  }
  return {.enabled = backend.empty() || backend == "local",
          .workspace = workspace.empty() ? "." : workspace,
          .writable = grants.allow_write || says_yes(setting(config, "MKLANG_FS_WRITE", block["write"])),
          .config_file = config.path,
          .guards = grants.guards};
}

search_settings read_search_settings(const runtime_config& config) {
  const value& block = config.document.root["tools"]["search"];
  const std::string backend = ascii_lower(setting(config, "MKLANG_SEARCH_BACKEND", block["backend"]));
  search_settings search{.ca_file = config.environment.get("SSL_CERT_FILE")};
  if (backend.empty() || backend == "tavily") {
    search.key = trim(config.environment.get(search_key_variable));
  }
  if (!block["url"].text().empty()) {
    search.url = block["url"].text();
  }
  return search;
}

std::map<std::string, advice> missing_setup(const runtime_config& config, const tool_settings& settings) {
  const value& tools = config.document.root["tools"];
  const auto or_stub = [](std::string_view remedy, std::string_view block) {
    return fmt::format("{}; to try the machine without it, set tools.{}.backend to stub in runtime.yaml",
                       remedy, block);
  };
  std::map<std::string, advice> setup;
  const std::string search =
      ascii_lower(setting(config, "MKLANG_SEARCH_BACKEND", tools["search"]["backend"]));
  if (settings.search.key.empty() && (search.empty() || search == "tavily")) {
    setup["search"] = or_stub(fmt::format("set {}", search_key_variable), "search");
  }
  if (tools["kb"]["backend"].is_null()) {
    setup["search_kb"] = or_stub("bind it under bindings.tools", "kb");
  }
  if (tools["mail"]["backend"].is_null()) {
    setup["send_reply"] = or_stub("bind it under bindings.tools", "mail");
  }
  if (settings.files.enabled && !settings.files.writable) {
    setup["write_file"] = advise("allow-write");
  }
  return setup;
}

}  // namespace

tool_settings read_tool_settings(const runtime_config& config, const tool_grants& grants) {
  findings found{config.document};
  check_tools_block(found, config.document.root["tools"]);
  std::vector<binding> bindings = read_bindings(config, found);
  if (std::vector<diagnostic> errors = found.take(); !errors.empty()) {
    for (diagnostic& error : errors) {
      error.excerpt.clear();  // The line may hold a secret, in a URL or an argument.
    }
    throw input_error{std::move(errors)};
  }
  tool_settings settings{read_file_settings(config, grants), read_search_settings(config),
                         std::move(bindings)};
  settings.missing_setup = missing_setup(config, settings);
  return settings;
}

}  // namespace mkfan
