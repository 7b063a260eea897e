#include "frontends/terminal/logging.hpp"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "base/display.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

/// The message, escaped: it may quote what a user or a provider sent.
class escaped_message : public spdlog::custom_flag_formatter {
public:
  explicit escaped_message(bool as_json) : as_json_{as_json} {}

  void format(const spdlog::details::log_msg& record, const std::tm& /*time*/,
              spdlog::memory_buf_t& line) override {
    const std::string_view message{record.payload.data(), record.payload.size()};
    // A record about a run comes from a logger named `RUN BRANCH`.
    const std::string_view name{record.logger_name.data(), record.logger_name.size()};
    const std::size_t blank = name.find(' ');
    const std::string_view run = blank == std::string_view::npos ? "" : name.substr(0, blank);
    const std::string_view branch = run.empty() ? "" : name.substr(blank + 1);
    line.append(as_json_ ? to_json(to_valid_utf8(message)) : "");
    for (const auto& [field, text] : {std::pair{"run", run}, std::pair{"branch", branch}}) {
      if (!text.empty()) {
        line.append(as_json_ ? fmt::format(R"(, "{}": {})", field, to_json(to_valid_utf8(text)))
                             : fmt::format("{} {}: ", field, printable_line(text)));
      }
    }
    line.append(as_json_ ? "" : printable_line(message));
  }

  [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<escaped_message>(as_json_);
  }

private:
  bool as_json_;
};

}  // namespace

void start_logging(const std::string& level, bool as_json, bool interactive) {
  const char* record =
      as_json ? R"({"time": "%Y-%m-%dT%T.%eZ", "level": "%l", "message": %*})" : "%Y-%m-%dT%T.%eZ %l: %*";
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<escaped_message>('*', as_json)
      .set_pattern(std::string{interactive ? erase_line : ""} + record);
  auto logger = std::make_shared<spdlog::logger>("mkfan", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_formatter(std::move(formatter));
  logger->set_level(spdlog::level::from_str(level));
  spdlog::set_default_logger(std::move(logger));
}

}  // namespace mkfan
