#include <rapidjson/error/en.h>

#include <charconv>
#include <cmath>
#include <cstdlib>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "runtime/value/json_builder.hpp"

namespace mkfan {

json_builder::json_builder(non_finite policy) : non_finite_{policy} {
  constexpr std::size_t usual_items = 16;
  values_.reserve(usual_items);
  keys_.reserve(usual_items);
}

bool json_builder::RawNumber(const char* digits, rapidjson::SizeType length, bool /*copy*/) {
  const std::string_view text{digits, length};
  std::int64_t integer = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), integer);
  if (end != text.end()) {
    const double number = std::strtod(std::string{text}.c_str(), nullptr);
    return std::isfinite(number) || non_finite_ == non_finite::keep ? add(number) : Null();
  }
  return add(error == std::errc{} ? value{integer} : value{big_integer{std::string{text}}});
}

bool json_builder::String(const char* text, rapidjson::SizeType length, bool /*copy*/) {
  return check_text({text, length}) && add(std::string{text, length});
}

bool json_builder::Key(const char* text, rapidjson::SizeType length, bool /*copy*/) {
  return check_text(keys_.emplace_back(text, length));
}

bool json_builder::EndObject(rapidjson::SizeType count) {
  value_map map;
  map.reserve(count);
  for (std::size_t back = count; back > 0; --back) {
    map.set(std::move(keys_[keys_.size() - back]), std::move(values_[values_.size() - back]));
  }
  keys_.resize(keys_.size() - count);
  values_.resize(values_.size() - count);
  --depth_;
  return add(std::move(map));
}

bool json_builder::EndArray(rapidjson::SizeType count) {
  value_list list(std::make_move_iterator(values_.end() - count), std::make_move_iterator(values_.end()));
  values_.resize(values_.size() - count);
  --depth_;
  return add(std::move(list));
}

value json_builder::take() {
  value whole = std::move(values_.back());
  values_.clear();
  return whole;
}

json_error json_builder::explain(const rapidjson::ParseResult& result) const {
  std::string message = refusal_.empty() ? rapidjson::GetParseError_En(result.Code()) : refusal_;
  if (message.ends_with('.')) {
    message.pop_back();
  }
  return {result.Offset(), ascii_lower(message.substr(0, 1)) + message.substr(1)};
}

bool json_builder::add(value content) {
  values_.push_back(std::move(content));
  return true;
}

bool json_builder::open() {
  if (++depth_ > limits::nesting_depth) {
    refusal_ = "nested more than " + std::to_string(limits::nesting_depth) + " levels deep";
  }
  return refusal_.empty();
}

bool json_builder::check_text(std::string_view text) {
  // RapidJSON lets the escape of a lone low surrogate through, as bytes that start with ED.
  if (text.find('\xED') != std::string_view::npos && find_invalid_utf8(text)) {
    refusal_ = "a \\u escape is half of a surrogate pair";
  }
  return refusal_.empty();
}

namespace {

tl::expected<value, json_error> parse(std::string_view text, non_finite policy) {
  if (const std::optional<std::size_t> offset = find_invalid_utf8(text)) {
    return tl::unexpected{json_error{*offset, "invalid encoding: this is not UTF-8"}};
  }
  std::string scratch{text};  // In place, RapidJSON does not move each string to a stack a byte at a time.
  rapidjson::InsituStringStream stream{scratch.data()};
  json_builder builder{policy};
  const rapidjson::ParseResult result =
      rapidjson::Reader{}.Parse<json_builder::flags | rapidjson::kParseInsituFlag>(stream, builder);
  if (result.IsError()) {
    return tl::unexpected{builder.explain(result)};
  }
  if (stream.Tell() != text.size()) {  // RapidJSON takes a NUL for the end of the text.
    return tl::unexpected{json_error{stream.Tell(), "a NUL byte follows the value"}};
  }
  return builder.take();
}

}  // namespace

tl::expected<value, json_error> parse_json(std::string_view text) {
  return parse(text, non_finite::keep);
}

tl::expected<value, json_error> parse_input_json(std::string_view text) {
  if (auto document = parse(text, non_finite::as_null)) {  // Nearly every input, which is spared the copy.
    return document;
  }
  std::string repaired{text};
  replace_lone_surrogates(repaired, false);
  return parse(repaired, non_finite::as_null);
}

}  // namespace mkfan
