#pragma once

#include <concepts>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// What a command accepts, as data. The parser, --help, the man page and the completions all read it.
namespace mkfan {

enum class path_kind { none, file, folder };

/// One flag, option or positional argument. The setters chain.
struct option {
  std::string name;        ///< `--limit`; empty for a positional argument.
  std::string short_name;  ///< `-o`, or empty.
  std::string value_name;  ///< `N`; empty for a flag.
  std::string help;
  std::string group;     ///< Its heading in --help.
  std::string variable;  ///< Of the environment, read when the option is not given.
  std::string default_text;
  std::vector<std::string> allowed;  ///< Empty when any text is.
  double least = 0;
  double most = std::numeric_limits<double>::infinity();
  path_kind completes = path_kind::none;
  bool is_required = false;
  bool is_repeated = false;
  /// Converts one argument into the command's field. Throws `input_error`.
  std::function<void(const option&, const std::string&)> store;

  option& env(std::string variable_name);
  option& choices(std::vector<std::string> names);
  /// Both ends count. Without it, a number may be anything from 0 up.
  option& range(double low, double high = std::numeric_limits<double>::infinity());
  option& required();
  /// Shells complete these as paths.
  option& file();
  option& folder();

  [[nodiscard]] bool is_positional() const { return name.empty(); }
  [[nodiscard]] bool is_flag() const { return value_name.empty(); }
  /// `max_cost` for `--max-cost`.
  [[nodiscard]] std::string keyword() const;
  /// `N`, or the choices as `full|none`.
  [[nodiscard]] std::string value_text() const;
  /// The help, followed by the default and the environment variable.
  [[nodiscard]] std::string full_help() const;

  /// Each throws `input_error` for text that this option does not accept.
  [[nodiscard]] std::string read_text(const std::string& text) const;
  [[nodiscard]] double read_number(const std::string& text) const;
  [[nodiscard]] std::int64_t read_integer(const std::string& text, std::uint64_t type_most) const;
  /// Throws the `input_error` which says that `text` is not the `wanted` kind of value.
  [[noreturn]] void refuse(std::string_view text, std::string_view wanted) const;
};

namespace detail {

inline void store(const option& /*self*/, const std::string& text, bool& target) {
  target = text != "false";
}
inline void store(const option& self, const std::string& text, std::string& target) {
  target = self.read_text(text);
}
inline void store(const option& self, const std::string& text, double& target) {
  target = self.read_number(text);
}
template <std::integral Integer>
void store(const option& self, const std::string& text, Integer& target) {
  target = static_cast<Integer>(self.read_integer(text, std::numeric_limits<Integer>::max()));
}
template <class T>
void store(const option& self, const std::string& text, std::optional<T>& target) {
  store(self, text, target.emplace());
}
template <class T>
void store(const option& self, const std::string& text, std::vector<T>& target) {
  store(self, text, target.emplace_back());
}

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

[[nodiscard]] std::string default_text(double number);

}  // namespace detail

class option_list {
public:
  /// Declares a flag (`"--force"`), an option (`"--limit N"`, `"-o, --output PATH"`) or a positional
  /// argument (`"MACHINE"`). `target` must outlive the parse, and what it holds now is the default.
  /// It is a bool, string, integer or double; a `std::optional` of one, to tell when it was not given;
  /// or a `std::vector` of one, to take it many times.
  template <class T>
  option& add(std::string_view spelling, T& target, std::string_view help) {
    option& added = add_custom(spelling, std::string{help}, [&target](const option& self, const auto& text) {
      detail::store(self, text, target);
    });
    added.is_repeated = detail::is_vector<T>;
    if constexpr (std::same_as<T, std::string>) {
      added.default_text = target;
    } else if constexpr (std::is_arithmetic_v<T> && !std::same_as<T, bool>) {
      added.default_text = detail::default_text(static_cast<double>(target));
    }
    return added;
  }

  /// For a value with a syntax of its own, such as `N|auto`. `store` may call `option::refuse`.
  option& add_custom(std::string_view spelling, std::string help, decltype(option::store) store);

  /// The heading of the options that are added from here on.
  void group(std::string heading) { group_ = std::move(heading); }

  [[nodiscard]] auto begin() const { return options_.begin(); }
  [[nodiscard]] auto end() const { return options_.end(); }

private:
  std::deque<option> options_;  ///< A deque, so that what `add` returned stays valid.
  std::string group_ = "Options";
};

}  // namespace mkfan
