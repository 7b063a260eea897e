#include "runtime/schema/formats.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <mutex>

#include "runtime/schema/fault.hpp"
#include "runtime/schema/grammars.hpp"
#include "runtime/schema/numbers.hpp"
#include "runtime/schema/pattern.hpp"

namespace mkfan::schema {
namespace {

using text_test = std::function<bool(std::string_view)>;

int number_at(std::string_view text, std::size_t start, std::size_t digits = 2) {
  return std::stoi(std::string{text.substr(start, digits)});
}

/// @pre `text` starts with a `grammar::date`.
bool is_in_the_calendar(std::string_view text) {
  return (std::chrono::year{number_at(text, 0, 4)} / number_at(text, 5) / number_at(text, 8)).ok();
}

/// A 60th second ends a day of UTC, and no other minute. @pre `text` is a `grammar::time`.
bool is_on_the_clock(std::string_view text) {
  constexpr int minutes_a_day = 24 * 60;
  const auto minutes_at = [&](std::size_t at) { return number_at(text, at) * 60 + number_at(text, at + 3); };
  int minute = minutes_at(0);
  if (const std::size_t sign = text.find_first_of("+-"); sign != std::string_view::npos) {
    minute += (text[sign] == '+' ? -1 : 1) * minutes_at(sign + 1);
  }
  return number_at(text, 6) < 60 || (minute + 1) % minutes_a_day == 0;
}

bool is_a_moment(std::string_view text) {
  return is_in_the_calendar(text) && is_on_the_clock(text.substr(std::size("2024-05-17")));
}

/// @pre `text` is an IP address, perhaps with the length of a prefix.
bool has_no_host_bits(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) {
    return true;
  }
  std::array<unsigned char, sizeof(in6_addr)> bytes{};
  const std::string address{text.substr(0, slash)};
  inet_pton(address.find(':') != std::string::npos ? AF_INET6 : AF_INET, address.c_str(), bytes.data());
  for (std::size_t bit = number_at(text, slash + 1, 3); bit < 8 * bytes.size(); ++bit) {
    if ((bytes.at(bit / 8) & (0x80U >> (bit % 8))) != 0) {
      return false;
    }
  }
  return true;
}

/// A text that is wholly a `grammar`, and then passes `further`.
format written_as(std::string name, const char* example, const std::string& grammar, text_test further = {}) {
  struct on_first_use {
    std::once_flag once;
    pattern whole;
  };
  const auto compiled = std::make_shared<on_first_use>();
  return {std::move(name), example, [=, further = std::move(further)](const value& content) {
            if (content.if_string() == nullptr) {
              return true;
            }
            std::call_once(compiled->once,
                           [&] { compiled->whole = pattern::compile("^(?:" + grammar + ")$").value(); });
            const std::optional<bool> fits = compiled->whole.search(content.text());
            if (!fits) {
              throw too_slow("its format");
            }
            return *fits && (!further || further(content.text()));
          }};
}

template <class Integer>
format integer_format(std::string name) {
  return {std::move(name), 1, [](const value& content) {
            using range = std::numeric_limits<Integer>;
            return !is_number(content) || (is_whole(content) && compare(content, range::min()) >= 0 &&
                                           compare(content, range::max()) <= 0);
          }};
}

std::vector<format> standard_formats() {
  constexpr const char* page = "https://example.com/page";
  const auto is_regex = [](const value& content) { return pattern::compile(content.text()).has_value(); };
  return {
      written_as("date", "2024-05-17", grammar::date(), is_in_the_calendar),
      written_as("time", "09:30:00Z", grammar::time(), is_on_the_clock),
      written_as("date-time", "2024-05-17T09:30:00Z", grammar::date() + "[Tt]" + grammar::time(),
                 is_a_moment),
      written_as("duration", "P1DT2H30M", grammar::duration()),
      written_as("email", "name@example.com", grammar::email()),
      written_as("idn-email", "name@example.com", grammar::email()),
      written_as("hostname", "example.com", grammar::hostname()),
      written_as("ipv4", "192.0.2.1", grammar::ipv4()),
      written_as("ipv6", "2001:db8::1", grammar::ipv6()),
      written_as("uri", page, grammar::uri({})),
      written_as("uri-reference", page, grammar::uri({.relative = true})),
      written_as("iri", page, grammar::uri({.unicode = true})),
      written_as("iri-reference", page, grammar::uri({.relative = true, .unicode = true})),
      written_as("uri-template", "https://example.com/{page}", grammar::uri_template()),
      written_as("uuid", "3f2b8c1e-5d47-4a96-b0e3-7c1d9a6f2e58", grammar::uuid()),
      written_as("json-pointer", "/items/0", grammar::json_pointer()),
      written_as("relative-json-pointer", "1/name", "(?:0|[1-9]\\d*)(?:#|" + grammar::json_pointer() + ")"),
      {"regex", "^[a-z]+$", is_regex},
  };
}

/// Those of Pydantic and OpenAPI, and those that Zod writes without a pattern.
std::vector<format> generators_formats() {
  const std::string block4 = grammar::ipv4() + R"((?:/(?:3[0-2]|[12]?\d))?)";
  const std::string block6 = grammar::ipv6() + R"((?:/(?:12[0-8]|1[01]\d|[1-9]?\d))?)";
  const std::string any_block = block4 + "|" + block6;
  std::vector<format> made{
      written_as("name-email", "Name <name@example.com>",
                 grammar::email() + "|[^<>@]*<" + grammar::email() + ">"),
      written_as("multi-host-uri", "postgres://example.com/db", grammar::uri({.several_hosts = true})),
      written_as("ipvanyaddress", "192.0.2.1", grammar::ipv4() + "|" + grammar::ipv6()),
      written_as("ipv4interface", "192.0.2.1/24", block4),
      written_as("ipv6interface", "2001:db8::1/32", block6),
      written_as("ipvanyinterface", "192.0.2.1/24", any_block),
      written_as("ipv4network", "192.0.2.0/24", block4, has_no_host_bits),
      written_as("ipv6network", "2001:db8::/32", block6, has_no_host_bits),
      written_as("ipvanynetwork", "192.0.2.0/24", any_block, has_no_host_bits),
      written_as("fraction", "3/4", R"([-+]?(?:\d+/0*[1-9]\d*|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?))"),
      written_as("base64", "b2s=", "[A-Za-z0-9+/]*={0,2}", [](auto text) { return text.size() % 4 == 0; }),
      written_as("base64url", "b2th", R"((?:[\w-]{4})*(?:[\w-]{2}(?:==)?|[\w-]{3}=?)?)"),
      written_as("jwt", "eyJhbGciOiJub25lIn0.e30.", R"([\w-]+\.[\w-]+\.[\w-]*)"),
      integer_format<std::int32_t>("int32"),
      integer_format<std::int64_t>("int64"),
  };
  for (char version = '1'; version <= '8'; ++version) {
    const std::string example = std::string{"3f2b8c1e-5d47-"} + version + "a96-b0e3-7c1d9a6f2e58";
    made.push_back(written_as(std::string{"uuid"} + version, example.c_str(), grammar::uuid(version)));
  }
  for (const char* name : {"binary", "password", "path", "file-path", "directory-path", "float", "double"}) {
    made.push_back({name, nullptr, [](const value& /*content*/) { return true; }});
  }
  return made;
}

const std::vector<format>& all_formats() {
  static const std::vector<format> all = [] {
    std::vector<format> made = standard_formats();
    std::ranges::move(generators_formats(), std::back_inserter(made));
    return made;
  }();
  return all;
}

}  // namespace

const format* find_format(std::string_view name) {
  const auto found = std::ranges::find(all_formats(), name, &format::name);
  return found != all_formats().end() ? &*found : nullptr;
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  std::ranges::transform(all_formats(), std::back_inserter(names), &format::name);
  return names;
}

}  // namespace mkfan::schema
