#include "workers/tools/builtin/calc.hpp"

#include <fmt/format.h>

#include <cctype>
#include <initializer_list>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "workers/tools/builtin/number.hpp"
#include "workers/tools/builtin/observation.hpp"

namespace mkfan {
namespace {

constexpr std::size_t most_expression_bytes = 100'000;

/// Evaluates as it reads, with one method for each of Python's levels of precedence.
class evaluator {
public:
  explicit evaluator(std::string_view expression) : rest_{expression} {}

  python::number whole() {
    python::number result = sum();
    if (!trim_start(rest_).empty()) {
      refuse("one of + - * / // % **");
    }
    return result;
  }

private:
  python::number sum() {
    python::number total = product();
    for (std::string_view op; !(op = take({"+", "-"})).empty();) {
      total = python::operate(total, op, product());
    }
    return total;
  }

  python::number product() {
    python::number total = signed_power();
    for (std::string_view op; !(op = take({"*", "//", "/", "%"})).empty();) {
      total = python::operate(total, op, signed_power());
    }
    return total;
  }

  python::number signed_power() {
    if (++depth_ > limits::nesting_depth) {
      throw tool_refusal{fmt::format("nested more than {} levels deep", limits::nesting_depth)};
    }
    const std::string_view sign = take({"+", "-"});
    python::number result = sign.empty() ? power() : signed_power();
    --depth_;
    return sign == "-" ? python::negate(result) : result;
  }

  python::number power() {
    python::number base = operand();
    return take({"**"}).empty() ? base : python::operate(base, "**", signed_power());
  }

  python::number operand() {
    if (take({"("}).empty()) {
      return python::parse_number(literal());
    }
    python::number inner = sum();
    if (take({")"}).empty()) {
      refuse("')'");
    }
    return inner;
  }

  std::string_view literal() {
    if (rest_.find_first_of("0123456789.") != 0) {
      refuse("a number");
    }
    const bool is_hex = rest_.starts_with("0x") || rest_.starts_with("0X");
    std::size_t length = 1;
    for (; length < rest_.size(); ++length) {
      const char next = rest_[length];
      const bool signs_exponent =
          !is_hex && (next == '+' || next == '-') && std::tolower(rest_[length - 1]) == 'e';
      if (std::isalnum(static_cast<unsigned char>(next)) == 0 && next != '.' && next != '_' &&
          !signs_exponent) {
        break;
      }
    }
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return text;
  }

  /// The first of `symbols` that comes next, or nothing.
  std::string_view take(std::initializer_list<std::string_view> symbols) {
    rest_ = trim_start(rest_);
    for (const std::string_view symbol : symbols) {
      if (rest_.starts_with(symbol)) {
        rest_.remove_prefix(symbol.size());
        return symbol;
      }
    }
    return {};
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw tool_refusal{rest_.empty()
                           ? fmt::format("expected {} at the end", wanted)
                           : fmt::format("expected {} at '{}'", wanted, first_code_points(rest_, 20))};
  }

  std::string_view rest_;
  std::size_t depth_ = 0;
};

}  // namespace

std::string calculate(std::string_view expression) {
  if (expression.size() > most_expression_bytes) {
    return fmt::format("error: the expression is longer than {} bytes", most_expression_bytes);
  }
  try {
    return python::repr(evaluator{expression}.whole());
  } catch (const tool_refusal& refusal) {
    return fmt::format("error: {}", refusal.what());
  }
}

}  // namespace mkfan
