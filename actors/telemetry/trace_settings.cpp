#include "actors/telemetry/trace_settings.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <charconv>

#include "base/text.hpp"

namespace mkfan {
namespace {

class bad_variable : public std::runtime_error {
public:
  bad_variable(std::string_view name, std::string_view wanted)
      : std::runtime_error{fmt::format("{} must be {}", name, wanted)} {}
};

std::string percent_decoded(std::string_view text) {
  int length = 0;
  const std::unique_ptr<char, decltype(&curl_free)> decoded{
      curl_easy_unescape(nullptr, std::string{text}.c_str(), 0, &length), curl_free};
  return {decoded.get(), static_cast<std::size_t>(length)};
}

class otel_variables {
public:
  explicit otel_variables(const variable_reader& variable) : variable_{variable} {}

  [[nodiscard]] std::string text(const std::string& name) const { return std::string{trim(variable_(name))}; }
  [[nodiscard]] std::string word(const std::string& name) const { return ascii_lower(text(name)); }

  /// An exporter's option for traces goes before the one for all signals.
  [[nodiscard]] std::string exporter_name(const std::string& option) const {
    const std::string for_traces = "OTEL_EXPORTER_OTLP_TRACES_" + option;
    return text(for_traces).empty() ? "OTEL_EXPORTER_OTLP_" + option : for_traces;
  }

  template <class Number>
  [[nodiscard]] Number number(const std::string& name, Number fallback, Number least, Number most) const {
    const std::string spelled = text(name);
    const std::string_view digits = spelled;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), fallback);
    if (!digits.empty() &&
        (error != std::errc{} || end != digits.end() || !(fallback >= least && fallback <= most))) {
      throw bad_variable{name, fmt::format("a number from {} to {}", least, most)};
    }
    return fallback;
  }

  [[nodiscard]] duration milliseconds(const std::string& name, duration fallback) const {
    constexpr std::int64_t an_hour = 3'600'000;
    return std::chrono::milliseconds{number<std::int64_t>(name, to_ms(fallback), 1, an_hour)};
  }

  [[nodiscard]] value_map pairs(const std::string& name) const {
    value_map found;
    for (const std::string& pair : split(text(name), ',')) {
      const std::size_t equals = pair.find('=');
      if (trim(pair).empty()) {
        continue;
      }
      const std::string key{trim(std::string_view{pair}.substr(0, equals))};
      const std::string content = percent_decoded(trim(std::string_view{pair}.substr(equals + 1)));
      if (equals == std::string::npos || key.empty() ||
          (key + content).find_first_of("\r\n") != std::string::npos) {
        throw bad_variable{name, "of the form key=value,key=value, on one line"};
      }
      found.set(to_valid_utf8(key), to_valid_utf8(content));
    }
    return found;
  }

private:
  const variable_reader& variable_;
};

bool is_asked_for(const otel_variables& variables) {
  const std::string exporters = variables.word("OTEL_TRACES_EXPORTER");
  return variables.word("OTEL_SDK_DISABLED") != "true" &&
         (exporters.empty() ? !variables.text(variables.exporter_name("ENDPOINT")).empty()
                            : exporters.find("otlp") != std::string::npos);
}

std::string content_type_of(const otel_variables& variables) {
  const std::string name = variables.exporter_name("PROTOCOL");
  const std::string protocol = variables.word(name);
  if (!protocol.empty() && protocol != "http/json" && protocol != "http/protobuf") {
    throw bad_variable{
        name,
        "http/json or http/protobuf: mkfan does not speak gRPC, so name the collector's HTTP port, 4318"};
  }
  return protocol == "http/protobuf" ? protobuf_type : "application/json";
}

http_endpoint collector_of(const otel_variables& variables) {
  const std::string name = variables.exporter_name("ENDPOINT");
  http_endpoint collector{
      .url = variables.text(name).empty() ? "http://localhost:4318" : variables.text(name),
      .ca_file = variables.text(variables.exporter_name("CERTIFICATE"))};
  collector.content_type = content_type_of(variables);
  if (name == "OTEL_EXPORTER_OTLP_ENDPOINT") {
    collector.url += collector.url.ends_with('/') ? "v1/traces" : "/v1/traces";
  }
  if (host_of(collector.url).empty()) {
    throw bad_variable{name, "an http or https URL"};
  }
  for (const auto& [key, content] : variables.pairs(variables.exporter_name("HEADERS"))) {
    collector.headers.push_back(key + ": " + content.text());
  }
  return collector;
}

/// Every trace begins in mkfan, so a sampler that follows a parent does as its root sampler does.
double sampled_share_of(const otel_variables& variables) {
  const std::string sampler = variables.word("OTEL_TRACES_SAMPLER");
  if (sampler.ends_with("traceidratio")) {
    return variables.number("OTEL_TRACES_SAMPLER_ARG", 1.0, 0.0, 1.0);
  }
  if (!sampler.empty() && !sampler.ends_with("always_on") && !sampler.ends_with("always_off")) {
    throw bad_variable{"OTEL_TRACES_SAMPLER",
                       "always_on, always_off or traceidratio, with or without parentbased_"};
  }
  return sampler.ends_with("always_off") ? 0 : 1;
}

trace_settings settings_of(const otel_variables& variables) {
  constexpr std::size_t most_spans = 10'000'000;
  trace_settings settings{.collector = collector_of(variables),
                          .resource = variables.pairs("OTEL_RESOURCE_ATTRIBUTES"),
                          .sampled_share = sampled_share_of(variables)};
  const std::string service = to_valid_utf8(variables.text("OTEL_SERVICE_NAME"));
  if (!service.empty() || !settings.resource.contains("service.name")) {
    settings.resource.set("service.name", service.empty() ? "mkfan" : service);
  }
  settings.with_content = variables.word("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT") == "true";
  settings.timeout = variables.milliseconds(variables.exporter_name("TIMEOUT"), settings.timeout);
  settings.batch_delay = variables.milliseconds("OTEL_BSP_SCHEDULE_DELAY", settings.batch_delay);
  settings.queue_spans =
      variables.number<std::size_t>("OTEL_BSP_MAX_QUEUE_SIZE", settings.queue_spans, 1, most_spans);
  settings.batch_spans = std::min(
      settings.queue_spans,
      variables.number<std::size_t>("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", settings.batch_spans, 1, most_spans));
  return settings;
}

}  // namespace

tl::expected<std::optional<trace_settings>, std::string> read_trace_settings(
    const variable_reader& variable) {
  const otel_variables variables{variable};
  try {
    return is_asked_for(variables) ? std::optional{settings_of(variables)} : std::nullopt;
  } catch (const bad_variable& fault) {
    return tl::unexpected{std::string{fault.what()}};
  }
}

}  // namespace mkfan
