#include "runtime/schema/grammars.hpp"

#include <fmt/format.h>

namespace mkfan::schema::grammar {
namespace {

constexpr const char* hex = "[0-9A-Fa-f]";
constexpr const char* percent_escape = "%[0-9A-Fa-f]{2}";

std::string uuid_around(const std::string& version, const std::string& variant) {
  return fmt::format("{0}{{8}}-{0}{{4}}-{1}{0}{{3}}-{2}{0}{{3}}-{0}{{12}}", hex, version, variant);
}

}  // namespace

std::string date() {
  return R"(\d{4}-\d\d-\d\d)";
}

std::string time() {
  return fmt::format(R"({0}:(?:[0-5]\d|60)(?:\.\d+)?(?:[Zz]|[-+]{0})?)", R"((?:[01]\d|2[0-3]):[0-5]\d)");
}

std::string duration() {
  return R"(-?P(?:\d+W|(?!$)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?!$)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?)?))";
}

std::string email() {
  constexpr const char* word = R"([\p{L}\p{M}\p{N}!#$%&'*+/=?^_`{|}~-]+)";
  constexpr const char* quoted = R"re("(?:[ !#-\[\]-~]|\\[ -~])*")re";
  constexpr const char* label = R"([\p{L}\p{N}](?:[\p{L}\p{M}\p{N}-]{0,61}[\p{L}\p{M}\p{N}])?)";
  return fmt::format(R"((?:{0}(?:\.{0})*|{1})@(?:{2}(?:\.{2})+|\[(?:{3}|IPv6:{4})\]))", word, quoted, label,
                     ipv4(), ipv6());
}

std::string hostname() {
  return fmt::format(R"((?!.{{254}}){0}(?:\.{0})*)", R"([A-Za-z\d](?:[A-Za-z\d-]{0,61}[A-Za-z\d])?)");
}

std::string ipv4() {
  return fmt::format(R"({0}(?:\.{0}){{3}})", R"((?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d))");
}

std::string ipv6() {
  const std::string group = fmt::format("{}{{1,4}}", hex);
  const auto before_gap = [&](int most) {
    return most == 0 ? "::" : fmt::format("(?:{0}(?::{0}){{0,{1}}})?::", group, most - 1);
  };
  // The gap stands for one group or more. The last two groups may be written as an IPv4 address.
  std::string first_six = fmt::format("(?:{}:){{6}}", group);
  for (int after = 0; after <= 5; ++after) {
    first_six += fmt::format("|{}(?:{}:){{{}}}", before_gap(5 - after), group, after);
  }
  return fmt::format("(?:(?:{0})(?:{1}:{1}|{2})|{3}{1}|{4})", first_six, group, ipv4(), before_gap(6),
                     before_gap(7));
}

std::string uri(uri_options allowed) {
  const auto plain_or = [&](const char* more) {
    return fmt::format(R"((?:[\w.~!$&'()*+,;={}{}-]|{}))", more, allowed.unicode ? R"(\xa0-\u{10fffd})" : "",
                       percent_escape);
  };
  const std::string host =
      fmt::format(R"((?:\[(?:{}|[Vv]{}+\.[\w.~!$&'()*+,;=:-]+)\]|{}*)(?::\d*)?)", ipv6(), hex, plain_or(""));
  const std::string hosts = allowed.several_hosts ? fmt::format("{0}(?:,{0})*", host) : host;
  const std::string path = plain_or(":@/") + "*";
  const std::string scheme = R"((?!(?i:https?):(?!//[^/?#:]))[A-Za-z][A-Za-z\d+.-]*:)";
  return fmt::format(R"((?:{0}{1})(?://(?:{2}*@)?{3}(?:/{4})?|(?!//){4})(?:\?{5}*)?(?:#{5}*)?)", scheme,
                     allowed.relative ? "|(?![^/?#]*:)" : "", plain_or(":"), hosts, path, plain_or(":@/?"));
}

std::string uri_template() {
  const std::string variable =
      fmt::format(R"({0}(?:\.?{0})*(?::[1-9]\d{{0,3}}|\*)?)", fmt::format(R"((?:\w|{}))", percent_escape));
  return fmt::format(R"((?:[^\x00- "%<>\\^`{{|}}\x7f]|{0}|\{{[+#./;?&]?{1}(?:,{1})*\}})*)", percent_escape,
                     variable);
}

std::string json_pointer() {
  return "(?:/(?:[^~]|~[01])*)?";
}

std::string uuid() {
  return uuid_around(hex, hex);
}

std::string uuid(char version) {
  return uuid_around({version}, "[89ABab]");
}

}  // namespace mkfan::schema::grammar
