#include "workers/config/headers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "workers/http/message.hpp"

namespace mkfan {
namespace {

bool is_header_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789!#$%&'*+-.^_`|~";
  return !name.empty() && ascii_lower(name).find_first_not_of(allowed) == std::string::npos;
}

/// These say where a request ends and what it is, which no config may contradict.
bool frames_the_request(const std::string& lower_name) {
  constexpr std::string_view names[] = {"content-length",   "content-type", "transfer-encoding",
                                        "content-encoding", "expect",       "connection"};
  return std::ranges::find(names, lower_name) != std::end(names);
}

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; });
}

/// A `${` that opens no `${NAME}` or `${NAME:-default}` would be sent as it stands.
bool has_broken_reference(std::string_view text) {
  bool is_broken = false;
  const std::string rest = expand_variables(text, [&](const std::string& name, bool /*has_default*/) {
    is_broken = is_broken || name.empty() || word_length(name) != name.size();
    return "set";
  });
  return is_broken || rest.find("${") != std::string::npos;
}

void check_value(findings& found, const yaml_path& path, const value& given) {
  const auto refuse = [&](std::string_view fault, std::string remedy) {
    found.at_value(path, severity::error, "invalid-value",
                   fmt::format("the header '{}' {}", path.steps.back(), fault), std::move(remedy));
  };
  if (given.if_string() == nullptr || trim(given.text()).empty()) {
    refuse("must have text as its value", R"(put it in quotes, as in "42" or "${TEAM}")");
  } else if (has_control_character(trim(given.text()))) {
    refuse("holds a line break or another control character", "write it on one line");
  } else if (has_broken_reference(given.text())) {
    refuse("has a '${' that names no variable", "write ${NAME} or ${NAME:-default}");
  }
}

}  // namespace

void check_headers(findings& found, const yaml_path& path, const value& headers) {
  if (!headers.is_null() && headers.if_map() == nullptr) {
    found.at_value(path, severity::error, "invalid-value", "'headers' must be a map",
                   R"(write them as in headers: {X-Team: "${TEAM}"})");
  }
  std::set<std::string> seen;
  for (const auto& [name, given] : headers.entries()) {
    const auto refuse = [&, at = path / name](std::string message, std::string remedy) {
      found.at_key(at, severity::error, "invalid-value", std::move(message), std::move(remedy));
    };
    if (!is_header_name(name)) {
      refuse("this is not the name of a header",
             R"(write each as X-Team: "value", with a blank after the colon)");
    } else if (frames_the_request(ascii_lower(name))) {
      refuse(fmt::format("the header '{}' is mkfan's own", name), "remove it");
    } else if (!seen.insert(ascii_lower(name)).second) {
      refuse(fmt::format("the header '{}' is given twice, since case does not count", name), "remove one");
    } else {
      check_value(found, path / name, given);
    }
  }
}

std::set<std::string> header_variables(const runtime_config& config) {
  std::set<std::string> names;
  const auto note = [&](const std::string& name, bool /*has_default*/) { return *names.insert(name).first; };
  for (const auto& [provider, block] : config.document.root["providers"].entries()) {
    for (const auto& [header, given] : block["headers"].entries()) {
      static_cast<void>(expand_variables(given.text(), note));
    }
  }
  return names;
}

provider_config with_headers(const runtime_config& config, provider_config provider) {
  for (const auto& entry : config.document.root["providers"][provider.name]["headers"].entries()) {
    const std::string& name = entry.first;
    const auto refuse = [&](std::string code, const std::string& fault, advice remedy) {
      throw input_error{diagnostic{
          .code = std::move(code),
          .where = config.document.at_key({"providers", provider.name, "headers", name}, {}).where,
          .message = fmt::format("the header '{}' of provider '{}' {}", name, provider.name, fault),
          .remedy = std::move(remedy)}};
    };
    const auto read = [&](const std::string& variable, bool has_default) {
      std::string content{trim(config.environment.get(variable))};
      if (content.empty() && !has_default) {
        refuse("unset-variable", fmt::format("needs {}, which is not set", variable),
               fmt::format("set {} in the environment or in .env", variable));
      }
      if (has_control_character(content)) {
        refuse("malformed-header",
               fmt::format("cannot take {} in {}, which holds a line break or another control character",
                           variable, config.environment.source_of(variable)),
               "set it again, on one line");
      }
      return provider.secrets.emplace_back(std::move(content));
    };
    const std::string text{trim(expand_variables(entry.second.text(), read))};
    if (!text.empty()) {
      provider.headers = overlaid(provider.headers, {fmt::format("{}: {}", name, text)});
      provider.secrets.push_back(text);
      provider.secrets.push_back(text.substr(text.rfind(' ') + 1));  // A token without its scheme.
    }
  }
  // A part that is hidden first would leave the rest of the whole in view.
  std::ranges::sort(provider.secrets, std::greater{}, &std::string::size);
  return provider;
}

}  // namespace mkfan
