#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace mkfan {

class value;
class value_map;
class chunked_list;
using value_list = std::vector<value>;

/// An integer beyond 64 bits, such as a long id. It is carried and printed, never computed with.
struct big_integer {
  std::string digits;
};

/// A branch's result that reads like the mark of a failed one. In all else it is text.
struct verbatim_text {
  std::string text;
};

/// A picture among a run's inputs. No JSON reads as one, so no row or reply can pose as one.
struct picture {
  std::string hash;  ///< Of its bytes, in the run's store.
  std::string name;  ///< The file's path. It is not sent with the picture: it may give the answer away.
  std::string media_type;
  std::int64_t width = 0;
  std::int64_t height = 0;
};

/// Stands where a file's content would, if it could be read. Whatever would use it fails.
struct unreadable {
  std::string cause;
};

/// JSON's data, with ordered maps and integers apart from floats. Immutable; a copy shares the
/// content, so it is cheap and safe to hand to another thread.
class value {
public:
  value() = default;
  value(std::nullptr_t) {}
  value(bool flag) : data_{flag} {}
  template <std::integral Integer>
  value(Integer number) : data_{static_cast<std::int64_t>(number)} {}
  value(double number) : data_{number} {}
  value(std::string text);
  value(std::string_view text);
  value(const char* text);
  value(verbatim_text text);
  value(big_integer number);
  value(picture shown);
  value(unreadable missing);
  value(value_list items);
  value(value_map entries);
  value(chunked_list items);

  [[nodiscard]] bool is_null() const { return data_.index() == 0; }
  /// True for both forms of a list. runtime/value/list.hpp reads either.
  [[nodiscard]] bool is_list() const { return if_list() != nullptr || if_chunked() != nullptr; }

  /// Each gives null when the value is of another kind.
  [[nodiscard]] const bool* if_bool() const { return std::get_if<bool>(&data_); }
  [[nodiscard]] const std::int64_t* if_integer() const { return std::get_if<std::int64_t>(&data_); }
  [[nodiscard]] const double* if_float() const { return std::get_if<double>(&data_); }
  [[nodiscard]] const big_integer* if_big_integer() const { return shared<big_integer>(); }
  [[nodiscard]] const verbatim_text* if_verbatim() const { return shared<verbatim_text>(); }
  [[nodiscard]] const picture* if_picture() const { return shared<picture>(); }
  [[nodiscard]] const unreadable* if_unreadable() const { return shared<unreadable>(); }
  [[nodiscard]] const std::string* if_string() const {
    return if_verbatim() != nullptr ? &if_verbatim()->text : shared<std::string>();
  }
  [[nodiscard]] const value_list* if_list() const { return shared<value_list>(); }
  [[nodiscard]] const value_map* if_map() const { return shared<value_map>(); }
  [[nodiscard]] const chunked_list* if_chunked() const { return shared<chunked_list>(); }

  /// Lenient readers, for documents whose shape is not promised: another kind reads as empty.
  [[nodiscard]] const value& operator[](std::string_view key) const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const value_list& items() const;
  [[nodiscard]] const value_map& entries() const;
  [[nodiscard]] std::int64_t integer_or(std::int64_t fallback) const;
  /// Reads an integer or a float.
  [[nodiscard]] double number_or(double fallback) const;
  /// Python's truth: false for null, false, zero and whatever is empty.
  [[nodiscard]] bool truthy() const;
  /// "null", "a boolean", "a list" and so on, for messages.
  [[nodiscard]] std::string_view kind_name() const;

  /// Kinds must match (1 is not 1.0); the order of a map's keys does not count. A chunked list
  /// equals only itself: `materialize` first to compare content.
  friend bool operator==(const value& a, const value& b);
  friend value with_item(value list, value item);

private:
  template <class T>
  using ref = std::shared_ptr<const T>;

  template <class T>
  [[nodiscard]] const T* shared() const {
    const auto* held = std::get_if<ref<T>>(&data_);
    return held != nullptr ? held->get() : nullptr;
  }

  /// The content to change, which is first copied if another value shares it. @pre It is a `T`.
  template <class T>
  [[nodiscard]] T& unshared();

  std::variant<std::monostate, bool, std::int64_t, double, ref<big_integer>, ref<std::string>,
               ref<value_list>, ref<value_map>, ref<chunked_list>, ref<verbatim_text>, ref<picture>,
               ref<unreadable>>
      data_;
};

/// Keys in the order of their first insertion, as in a Python dict.
class value_map {
public:
  using entry = std::pair<std::string, value>;

  value_map() = default;
  value_map(std::initializer_list<entry> entries);

  [[nodiscard]] const value* find(std::string_view key) const;
  [[nodiscard]] bool contains(std::string_view key) const { return find(key) != nullptr; }
  /// Null for a missing key.
  [[nodiscard]] const value& operator[](std::string_view key) const;
  /// A key that is already there keeps its place.
  void set(std::string key, value content);
  /// Moves the content out, and leaves null in its place. Nothing for a missing key.
  [[nodiscard]] std::optional<value> take(std::string_view key);
  void reserve(std::size_t count) { entries_.reserve(count); }

  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }

private:
  [[nodiscard]] std::size_t position_of(std::string_view key) const;

  std::vector<entry> entries_;
  std::map<std::string, std::size_t, std::less<>> index_;  ///< Empty while a scan is quicker.
};

/// Either form of `list` with `item` at its end. No other value changes. If none shares the list, its memory
/// is used again, so `list = with_item(std::move(list), item)` takes constant time on average.
/// @pre `list.is_list()`
[[nodiscard]] value with_item(value list, value item);

/// `map` with `content` at the dotted `path`, making the maps on the way.
[[nodiscard]] value_map with_path(value_map map, std::string_view path, value content);

}  // namespace mkfan
