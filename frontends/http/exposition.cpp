#include "frontends/http/exposition.hpp"

#include <fmt/format.h>

namespace mkfan::serving {

exposition& exposition::family(std::string_view name, std::string_view type, std::string_view help) {
  name_ = fmt::format("mkfan_{}", name);
  text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
  return *this;
}

exposition& exposition::add_sample(double number, std::string_view labels, std::string_view suffix) {
  text_ +=
      fmt::format("{}{}{} {}\n", name_, suffix, labels.empty() ? "" : fmt::format("{{{}}}", labels), number);
  return *this;
}

}  // namespace mkfan::serving
