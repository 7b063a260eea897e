#include "wire/ports/names.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {
namespace {

constexpr std::size_t longest_name = 64;
constexpr std::size_t longest_run_id = 128;

bool is_made_of(std::string_view text, std::string_view punctuation, std::size_t longest) {
  return !text.empty() && text.size() <= longest && std::ranges::all_of(text, [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           punctuation.find(c) != std::string_view::npos;
  });
}

[[noreturn]] void refuse(std::string_view name) {
  throw store_error{"'" + std::string{name} + "' is not a valid name"};
}

}  // namespace

bool is_valid_name(std::string_view name) {
  return is_made_of(name, "_-", longest_name);
}

bool is_valid_run_id(std::string_view run) {
  return is_made_of(run, "_-+.:", longest_run_id) && run != "." && run != "..";
}

std::string run_token(std::string_view run) {
  if (!is_valid_run_id(run)) {
    refuse(run);
  }
  std::string token{run};
  std::ranges::replace(token, '.', '=');
  std::ranges::replace(token, ':', '@');
  return token;
}

std::string run_of_token(std::string_view token) {
  std::string run{token};
  std::ranges::replace(run, '=', '.');
  std::ranges::replace(run, '@', ':');
  return run;
}

bool is_valid_key(std::string_view key) {
  return std::ranges::all_of(split(key, '.'),
                             [](std::string_view part) { return is_made_of(part, "_-+=@", longest_run_id); });
}

void require_name(std::string_view name) {
  if (!is_valid_name(name)) {
    refuse(name);
  }
}

void require_key(std::string_view key) {
  if (!is_valid_key(key)) {
    refuse(key);
  }
}

}  // namespace mkfan
