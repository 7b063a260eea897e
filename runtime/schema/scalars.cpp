#include "runtime/schema/scalars.hpp"

#include "base/text.hpp"
#include "runtime/schema/numbers.hpp"

namespace mkfan::schema {
namespace {

type_bit type_of(const value& content) {
  if (content.if_string() != nullptr) {
    return string_type;
  }
  if (content.if_map() != nullptr) {
    return object_type;
  }
  if (content.is_list()) {
    return array_type;
  }
  if (is_number(content)) {
    return is_whole(content) ? integer_type : fraction_type;
  }
  return content.is_null() ? null_type : boolean_type;
}

fault_ptr check_number(const rule& by, const value& number) {
  const auto& [least, above] = by.minimum;
  if (!least.is_null() && (above ? compare(number, least) <= 0 : compare(number, least) < 0)) {
    return make_fault(breach::minimum, by, number);
  }
  const auto& [most, below] = by.maximum;
  if (!most.is_null() && (below ? compare(number, most) >= 0 : compare(number, most) > 0)) {
    return make_fault(breach::maximum, by, number);
  }
  const bool in_step = by.multiple_of.is_null() || is_multiple(number, by.multiple_of);
  return in_step ? nullptr : make_fault(breach::multiple_of, by, number);
}

fault_ptr check_text(const rule& by, const value& text) {
  if (by.length.least > 0 || by.length.most < text.text().size()) {
    if (fault_ptr found = check_count(breach::length, by, text, by.length, count_code_points(text.text()))) {
      return found;
    }
  }
  const bool fits = !by.text_pattern || matches(*by.text_pattern, text.text());
  return fits ? nullptr : make_fault(breach::pattern, by, text);
}

}  // namespace

fault_ptr check_scalar(const rule& by, const value& content) {
  const type_bit type = type_of(content);
  if ((by.types & type) == 0) {
    return make_fault(breach::type, by, content);
  }
  // Before the pattern, as a format's name and example tell a model more than Zod's pattern for it does.
  for (std::size_t position = 0; position < by.formats.size(); ++position) {
    if (!by.formats[position]->admits(content)) {
      return make_fault(breach::format, by, content, position);
    }
  }
  if (type == string_type) {
    return check_text(by, content);
  }
  return type == integer_type || type == fraction_type ? check_number(by, content) : nullptr;
}

fault_ptr check_count(breach kind, const rule& by, const value& content, count_range allowed,
                      std::size_t count) {
  return count < allowed.least || count > allowed.most ? make_fault(kind, by, content, count) : nullptr;
}

bool matches(const pattern& wanted, const std::string& text) {
  const std::optional<bool> found = wanted.search(text);
  if (!found) {
    throw too_slow("the pattern " + wanted.source());
  }
  return *found;
}

}  // namespace mkfan::schema
