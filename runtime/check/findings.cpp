#include "runtime/check/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"

namespace mkfan {

bool has_errors(const std::vector<diagnostic>& all) {
  return std::any_of(all.begin(), all.end(), [](const auto& each) { return each.level == severity::error; });
}

void findings::at_key(const yaml_path& path, severity level, std::string code, std::string message,
                      advice remedy) {
  add(document_.at_key(path, {level, std::move(code), {}, std::move(message), std::move(remedy)}));
}

void findings::at_value(const yaml_path& path, severity level, std::string code, std::string message,
                        advice remedy) {
  add(document_.at_value(path, {level, std::move(code), {}, std::move(message), std::move(remedy)}));
}

std::optional<std::string> findings::nearest(std::string_view typed,
                                             const std::vector<std::string>& names) const {
  constexpr std::size_t most_searches = 200;
  return all_.size() < most_searches ? nearest_name(typed, names) : std::nullopt;
}

std::string findings::suggest(std::string_view typed, const std::vector<std::string>& names) const {
  if (const auto name = nearest(typed, names)) {
    return fmt::format("did you mean '{}'?", *name);
  }
  constexpr std::ptrdiff_t most_listed = 14;
  const auto end = names.begin() + std::min(std::ssize(names), most_listed);
  return fmt::format("use one of: {}{}", fmt::join(names.begin(), end, ", "),
                     end == names.end() ? "" : ", …");
}

std::vector<diagnostic> findings::take() {
  std::stable_sort(all_.begin(), all_.end(), [](const diagnostic& a, const diagnostic& b) {
    return std::tie(a.where.line, a.where.column) < std::tie(b.where.line, b.where.column);
  });
  return std::move(all_);
}

}  // namespace mkfan
