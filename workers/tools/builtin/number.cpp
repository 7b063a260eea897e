#include "workers/tools/builtin/number.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <cstdlib>

#include "base/text.hpp"
#include "runtime/value/json.hpp"
#include "workers/tools/builtin/observation.hpp"

namespace mkfan::python {
namespace {

constexpr std::size_t most_digits = 4'300;
constexpr long most_bits = 1 << 16;  // On the way to a result that prints.

long bits_in(const mpz_class& integer) {
  return static_cast<long>(mpz_sizeinbase(integer.get_mpz_t(), 2));
}

void require_size(bool fits) {
  if (!fits) {
    throw tool_refusal{"the number is too large"};
  }
}

void require_divisor(bool is_nonzero) {
  if (!is_nonzero) {
    throw tool_refusal{"division by zero"};
  }
}

/// The double nearest to `mantissa` * 2^`exponent`. GMP's own conversion rounds toward zero.
double nearest_double(const mpz_class& mantissa, long exponent = 0) {
  const std::string text = fmt::format("0x{}p{}", mpz_class{abs(mantissa)}.get_str(16), exponent);
  const double magnitude = std::strtod(text.c_str(), nullptr);
  require_size(std::isfinite(magnitude));
  return mantissa < 0 ? -magnitude : magnitude;
}

double to_float(const number& content) {
  const auto* integer = std::get_if<mpz_class>(&content);
  return integer != nullptr ? nearest_double(*integer) : std::get<double>(content);
}

/// Rounded once, however long the operands: the last bit records whether anything was left over.
double true_quotient(const mpz_class& left, const mpz_class& right) {
  const long shift = std::max(0L, 64 + bits_in(right) - bits_in(left));
  const mpz_class scaled = abs(left) << shift;
  const double magnitude = nearest_double(scaled / abs(right) | (scaled % right != 0 ? 1 : 0), -shift);
  return (left < 0) != (right < 0) ? -magnitude : magnitude;
}

mpz_class integer_power(const mpz_class& base, const mpz_class& exponent) {
  if (abs(base) <= 1 && exponent > 2) {  // Only its parity counts, so the exponent may be of any size.
    return integer_power(base, 2 - exponent % 2);
  }
  require_size(exponent * (bits_in(base) - 1) <= most_bits);
  mpz_class power;
  mpz_pow_ui(power.get_mpz_t(), base.get_mpz_t(), exponent.get_ui());
  return power;
}

number on_integers(const mpz_class& left, std::string_view op, const mpz_class& right) {
  mpz_class result;
  if (op == "+") {
    result = left + right;
  } else if (op == "-") {
    result = left - right;
  } else if (op == "*") {
    result = left * right;
  } else if (op == "**") {
    result = integer_power(left, right);
  } else {
    require_divisor(right != 0);
    if (op == "/") {
      return true_quotient(left, right);
    }
    (op == "%" ? mpz_fdiv_r : mpz_fdiv_q)(result.get_mpz_t(), left.get_mpz_t(), right.get_mpz_t());
  }
  require_size(bits_in(result) <= most_bits);
  return result;
}

double float_power(double base, double exponent) {
  const double power = std::pow(base, exponent);
  if (std::isfinite(base) && std::isfinite(exponent)) {
    require_divisor(base != 0 || exponent >= 0);
    if (std::isnan(power)) {
      throw tool_refusal{"the result is not a real number"};
    }
    require_size(std::isfinite(power));
  }
  return power;
}

/// The remainder takes the divisor's sign, and the quotient is the whole number that goes with it.
double floored(double left, std::string_view op, double right) {
  const double truncated = std::fmod(left, right);
  const bool wraps = truncated != 0 && (truncated < 0) != (right < 0);
  if (op == "%") {
    return std::copysign(wraps ? truncated + right : truncated, right);
  }
  const double quotient = (left - truncated) / right - (wraps ? 1 : 0);
  const double whole = std::floor(quotient);
  return std::copysign(quotient - whole > 0.5 ? whole + 1 : whole, left / right);
}

double on_floats(double left, std::string_view op, double right) {
  if (op == "+" || op == "-") {
    return op == "+" ? left + right : left - right;
  }
  if (op == "*" || op == "**") {
    return op == "*" ? left * right : float_power(left, right);
  }
  require_divisor(right != 0);
  return op == "/" ? left / right : floored(left, op, right);
}

}  // namespace

number parse_number(std::string_view literal) {
  std::string text = ascii_lower(literal);
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0o") ? 8 : text.starts_with("0b") ? 2 : 10;
  const auto is_digit = [&](std::size_t at) {
    return at < text.size() && (base == 16 ? std::isxdigit(text[at]) : std::isdigit(text[at])) != 0;
  };
  bool valid = true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    valid &= text[at] != '_' || (is_digit(at + 1) && (is_digit(at - 1) || (base != 10 && at == 2)));
  }
  std::erase(text, '_');
  if (base == 10 && text.find_first_of(".e") != std::string::npos) {
    char* end = nullptr;
    if (const double fraction = std::strtod(text.c_str(), &end); valid && *end == '\0') {
      return fraction;
    }
  } else if (mpz_class integer; valid && integer.set_str(text.substr(base == 10 ? 0 : 2), base) == 0 &&
                                (base != 10 || text.front() != '0' || integer == 0)) {
    return integer;
  }
  throw tool_refusal{fmt::format("'{}' is not a number", first_code_points(literal, 40))};
}

std::string repr(const number& content) {
  const auto* integer = std::get_if<mpz_class>(&content);
  if (integer == nullptr) {
    return float_repr(std::get<double>(content));
  }
  std::string digits = integer->get_str();
  require_size(digits.size() <= most_digits + (*integer < 0 ? 1 : 0));
  return digits;
}

number negate(const number& content) {
  const auto* integer = std::get_if<mpz_class>(&content);
  return integer != nullptr ? number{mpz_class{-*integer}} : number{-std::get<double>(content)};
}

number operate(const number& left, std::string_view op, const number& right) {
  const auto* whole_left = std::get_if<mpz_class>(&left);
  const auto* whole_right = std::get_if<mpz_class>(&right);
  if (whole_left != nullptr && whole_right != nullptr && (op != "**" || *whole_right >= 0)) {
    return on_integers(*whole_left, op, *whole_right);
  }
  return on_floats(to_float(left), op, to_float(right));
}

}  // namespace mkfan::python
