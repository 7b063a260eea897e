#pragma once

#include <string>
#include <string_view>

#include "frontends/http/http_server.hpp"

namespace mkfan::serving {

/// Prometheus's text format. Names get the prefix `mkfan_`. Labels are written as they are, so they never
/// hold a user's text.
class exposition {
public:
  /// Each starts the family that the next samples belong to.
  exposition& gauge(std::string_view name, std::string_view help) { return family(name, "gauge", help); }
  exposition& counter(std::string_view name, std::string_view help) { return family(name, "counter", help); }
  exposition& histogram(std::string_view name, std::string_view help) {
    return family(name, "histogram", help);
  }

  /// `labels` is as `kind="tool"`; `suffix` is a histogram's `_bucket`, `_sum` or `_count`.
  template <class Number>
  exposition& sample(Number number, std::string_view labels = {}, std::string_view suffix = {}) {
    return add_sample(static_cast<double>(number), labels, suffix);
  }

  [[nodiscard]] web_reply reply() const { return {.type = "text/plain; version=0.0.4", .body = text_}; }

private:
  exposition& family(std::string_view name, std::string_view type, std::string_view help);
  exposition& add_sample(double number, std::string_view labels, std::string_view suffix);

  std::string name_;
  std::string text_;
};

}  // namespace mkfan::serving
