#include "runtime/value/value.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/value/list.hpp"

namespace mkfan {
namespace {

constexpr std::size_t largest_scanned_map = 24;

template <class T>
const T& or_empty(const T* content) {
  static const T empty;
  return content != nullptr ? *content : empty;
}

bool same_entries(const value_map& a, const value_map& b) {
  return a.size() == b.size() && std::all_of(a.begin(), a.end(), [&](const value_map::entry& entry) {
           const value* other = b.find(entry.first);
           return other != nullptr && *other == entry.second;
         });
}

}  // namespace

value::value(std::string text) : data_{std::make_shared<const std::string>(std::move(text))} {}
value::value(std::string_view text) : value(std::string{text}) {}
value::value(const char* text) : value(std::string{text}) {}
value::value(verbatim_text text) : data_{std::make_shared<const verbatim_text>(std::move(text))} {}
value::value(big_integer number) : data_{std::make_shared<const big_integer>(std::move(number))} {}
value::value(picture shown) : data_{std::make_shared<const picture>(std::move(shown))} {}
value::value(unreadable missing) : data_{std::make_shared<const unreadable>(std::move(missing))} {}
value::value(value_map entries) : data_{std::make_shared<const value_map>(std::move(entries))} {}
// Lists are not made const, because `unshared` hands them out for change.
value::value(value_list items) : data_{std::make_shared<value_list>(std::move(items))} {}
value::value(chunked_list items) : data_{std::make_shared<chunked_list>(std::move(items))} {}

template <class T>
T& value::unshared() {
  auto& held = std::get<ref<T>>(data_);
  // `use_count` alone orders nothing. Dropping this second reference does: it acquires from the threads that
  // dropped theirs, so their reads come before the caller's writes.
  const bool is_shared = ref<T>{held}.use_count() > 2;
  if (is_shared) {
    held = std::make_shared<T>(*held);
  }
  return const_cast<T&>(*held);
}

value with_item(value list, value item) {
  if (list.if_chunked() != nullptr) {
    list.unshared<chunked_list>().push_back({.count = 1, .resident = value_list{std::move(item)}});
  } else {
    list.unshared<value_list>().push_back(std::move(item));
  }
  return list;
}

const value& value::operator[](std::string_view key) const {
  return entries()[key];
}

const std::string& value::text() const {
  return or_empty(if_string());
}

const value_list& value::items() const {
  return or_empty(if_list());
}

const value_map& value::entries() const {
  return or_empty(if_map());
}

std::int64_t value::integer_or(std::int64_t fallback) const {
  return if_integer() != nullptr ? *if_integer() : fallback;
}

double value::number_or(double fallback) const {
  if (const auto* integer = if_integer()) {
    return static_cast<double>(*integer);
  }
  return if_float() != nullptr ? *if_float() : fallback;
}

bool value::truthy() const {
  if (const bool* flag = if_bool()) {
    return *flag;
  }
  return number_or(0) != 0 || if_big_integer() != nullptr || !text().empty() || !entries().empty() ||
         list_size(*this) != 0 || if_picture() != nullptr;
}

std::string_view value::kind_name() const {
  static constexpr std::array<std::string_view, 12> names{
      "null",   "a boolean", "an integer", "a number", "an integer", "text",
      "a list", "a map",     "a list",     "text",     "a picture",  "an unreadable file"};
  return names.at(data_.index());
}

bool operator==(const value& a, const value& b) {
  if (a.data_ == b.data_) {
    return true;
  }
  if (a.if_string() != nullptr && b.if_string() != nullptr) {
    return a.text() == b.text();
  }
  if (a.data_.index() != b.data_.index()) {
    return false;
  }
  if (const double* number = a.if_float()) {
    return std::isnan(*number) && std::isnan(*b.if_float());
  }
  if (const big_integer* number = a.if_big_integer()) {
    return number->digits == b.if_big_integer()->digits;
  }
  if (const picture* shown = a.if_picture()) {
    return shown->hash == b.if_picture()->hash && shown->name == b.if_picture()->name;
  }
  if (const unreadable* missing = a.if_unreadable()) {
    return missing->cause == b.if_unreadable()->cause;
  }
  return (a.if_list() != nullptr && a.items() == b.items()) ||
         (a.if_map() != nullptr && same_entries(a.entries(), b.entries()));
}

value_map::value_map(std::initializer_list<entry> entries) {
  reserve(entries.size());
  for (const auto& [key, content] : entries) {
    set(key, content);
  }
}

std::size_t value_map::position_of(std::string_view key) const {
  if (!index_.empty()) {
    const auto found = index_.find(key);
    return found != index_.end() ? found->second : size();
  }
  const auto found = std::find_if(begin(), end(), [&](const entry& each) { return each.first == key; });
  return static_cast<std::size_t>(found - begin());
}

const value* value_map::find(std::string_view key) const {
  const std::size_t position = position_of(key);
  return position < size() ? &entries_[position].second : nullptr;
}

const value& value_map::operator[](std::string_view key) const {
  return or_empty(find(key));
}

void value_map::set(std::string key, value content) {
  if (const std::size_t position = position_of(key); position < size()) {
    entries_[position].second = std::move(content);
    return;
  }
  entries_.emplace_back(std::move(key), std::move(content));
  while (size() > largest_scanned_map && index_.size() < size()) {
    const std::size_t position = index_.size();
    index_.emplace(entries_[position].first, position);
  }
}

std::optional<value> value_map::take(std::string_view key) {
  const std::size_t position = position_of(key);
  if (position == size()) {
    return std::nullopt;
  }
  return std::exchange(entries_[position].second, {});
}

std::vector<std::string> value_map::keys() const {
  std::vector<std::string> names;
  names.reserve(size());
  for (const auto& [key, content] : entries_) {
    names.push_back(key);
  }
  return names;
}

value_map with_path(value_map map, std::string_view path, value content) {
  const std::size_t dot = path.find('.');
  const std::string_view key = path.substr(0, dot);
  if (dot != std::string_view::npos) {
    content = with_path(map[key].entries(), path.substr(dot + 1), std::move(content));
  }
  map.set(std::string{key}, std::move(content));
  return map;
}

}  // namespace mkfan
