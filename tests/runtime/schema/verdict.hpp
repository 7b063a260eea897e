#pragma once

#include <gmock/gmock.h>

#include "base/diagnostic.hpp"
#include "runtime/schema/schema.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {

using testing::HasSubstr;

/// "" when `output` fits; otherwise the violation, or the refusal of the schema.
inline std::string verdict(std::string_view schema, std::string_view output = "null") try {
  return json_schema{parse_json(schema).value()}.violation(parse_json(output).value()).value_or("");
} catch (const input_error& error) {
  return error.what();
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string made;
  while (count-- > 0) {
    made += text;
  }
  return made;
}

}  // namespace mkfan
