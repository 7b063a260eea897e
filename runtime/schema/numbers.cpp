#include "runtime/schema/numbers.hpp"

#include <gmpxx.h>

#include <array>
#include <charconv>
#include <cmath>

namespace mkfan::schema {
namespace {

constexpr int decimal = 10;

mpq_class fraction_of(double number) {
  if (std::abs(number) < 0x1p63 && number == std::floor(number)) {
    return number;
  }
  std::array<char, 32> buffer{};
  std::string digits{buffer.begin(),
                     std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::scientific).ptr};
  const std::size_t mark = digits.find('e');
  long exponent = std::stol(digits.substr(mark + 1));
  digits.resize(mark);
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<long>(digits.size() - point);
  }
  mpz_class scale;
  mpz_ui_pow_ui(scale.get_mpz_t(), decimal, std::abs(exponent));
  const mpq_class significand{digits, decimal};
  return exponent < 0 ? mpq_class{significand / scale} : mpq_class{significand * scale};
}

mpq_class fraction_of(const value& number) {
  if (const big_integer* big = number.if_big_integer()) {
    return mpq_class{big->digits, decimal};
  }
  return number.if_float() != nullptr ? fraction_of(*number.if_float()) : mpq_class{number.integer_or(0)};
}

bool fits_a_double(const value& number) {
  return std::abs(number.number_or(INFINITY)) < 0x1p53;
}

}  // namespace

bool is_number(const value& content) {
  return std::isfinite(content.number_or(NAN)) || content.if_big_integer() != nullptr;
}

bool is_whole(const value& number) {
  return number.number_or(0) == std::floor(number.number_or(0));
}

int compare(const value& a, const value& b) {
  if (fits_a_double(a) && fits_a_double(b)) {
    return a.number_or(0) < b.number_or(0) ? -1 : static_cast<int>(a.number_or(0) > b.number_or(0));
  }
  return cmp(fraction_of(a), fraction_of(b));
}

bool is_multiple(const value& number, const value& step) {
  return mpq_class{fraction_of(number) / fraction_of(step)}.get_den() == 1;
}

std::string exact_text(const value& number) {
  return number.if_integer() != nullptr ? std::to_string(*number.if_integer())
                                        : fraction_of(number).get_str();
}

}  // namespace mkfan::schema
