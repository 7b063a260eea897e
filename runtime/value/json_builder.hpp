#pragma once

#include <rapidjson/reader.h>

#include <string>
#include <vector>

#include "runtime/value/json.hpp"

namespace mkfan {

/// Overwrites the escape of each lone surrogate with `\ufffd`, which is as long, and says how many bytes are
/// settled. With `more_follows`, an escape near the end is not: pass it again with the text that follows.
std::size_t replace_lone_surrogates(std::string& json, bool more_follows);

/// What becomes of NaN and the infinities.
enum class non_finite { keep, as_null };

/// The RapidJSON handler behind `parse_json`, for readers that stream a larger document themselves.
class json_builder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, json_builder> {
public:
  /// Numbers come as text, so that no digit is lost to a double. The text must be known to be UTF-8.
  static constexpr unsigned flags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag;

  explicit json_builder(non_finite policy);

  bool Null() { return add({}); }
  bool Bool(bool flag) { return add(flag); }
  bool RawNumber(const char* digits, rapidjson::SizeType length, bool copy);
  bool String(const char* text, rapidjson::SizeType length, bool copy);
  bool Key(const char* text, rapidjson::SizeType length, bool copy);
  bool StartObject() { return open(); }
  bool EndObject(rapidjson::SizeType count);
  bool StartArray() { return open(); }
  bool EndArray(rapidjson::SizeType count);

  /// Whether a whole value has been read.
  [[nodiscard]] bool complete() const { return depth_ == 0 && !values_.empty(); }
  /// Hands that value over, and is ready for the next. @pre `complete()`
  [[nodiscard]] value take();
  /// Why the parse that gave `result` failed.
  [[nodiscard]] json_error explain(const rapidjson::ParseResult& result) const;

private:
  bool add(value content);
  bool open();
  bool check_text(std::string_view text);

  non_finite non_finite_;
  std::vector<value> values_;  ///< The items of every open list and map, outermost first.
  std::vector<std::string> keys_;
  std::size_t depth_ = 0;
  std::string refusal_;
};

}  // namespace mkfan
