#include "runtime/schema/formats.hpp"

#include "tests/runtime/schema/verdict.hpp"

namespace mkfan {
namespace {

struct format_examples {
  const char* name;
  std::vector<const char*> fit;
  std::vector<const char*> miss;
};

const std::vector<format_examples> written_formats{
    {"date", {"2000-02-29"}, {"1900-02-29", "2024-04-31", "2024-13-01", "2024-1-1", "2024-01-01\n", ""}},
    {"time", {"14:30:00", "14:30:00.25+02:00", "18:59:60-05:00"}, {"14:30", "24:00:00", "12:00:60Z", "2 pm"}},
    {"date-time",
     {"2024-03-05T14:30:00", "2024-03-05T14:30:00.123456Z"},
     {"2024-03-05", "2024-03-05 14:30:00", "2023-02-29T00:00:00Z", "2024-03-05T14:30:00+0200"}},
    {"duration", {"P3W", "-P1Y35DT0.5S"}, {"P", "P1DT", "PT1D", "3 days"}},
    {"email",
     {"a.b+c@mail.example", "zoë@bücher.example"},
     {"nobody", "a@b", "a..b@c.example", "a b@c.example"}},
    {"name-email", {"a@b.example", "A B <a@b.example>"}, {"A B", "A <b>"}},
    {"hostname", {"a-1.example"}, {"-a.example", "a_b", "a..b"}},
    {"ipv4", {"0.10.200.255"}, {"1.2.3", "1.2.3.256", "01.2.3.4"}},
    {"ipv6",
     {"::", "1::", "1:2:3:4:5:6:7:8", "::ffff:1.2.3.4"},
     {"1::2::3", "1:2:3:4:5:6:7", "1:2:3:4::5:6:7:8"}},
    {"ipvanynetwork",
     {"10.128.0.0/9", "fe80::/10", "10.0.0.1"},
     {"10.64.0.0/9", "fe80::1/64", "10.0.0.0/33"}},
    {"uri",
     {"https://u@[::1]:8/a%20b?c#d", "urn:a:b"},
     {"example.com", "https://", "http:a", "a:b c", "a:é"}},
    {"iri-reference", {"../é?a", ""}, {"a b", "1:b"}},
    {"multi-host-uri", {"postgres://u:p@a:1,b:2/db"}, {"db"}},
    {"uuid", {"00000000-0000-0000-0000-00000000000A"}, {"0000000000000000000000000000000A"}},
    {"uuid4", {"00000000-0000-4000-8000-000000000000"}, {"00000000-0000-1000-8000-000000000000"}},
    {"base64", {"", "YWI="}, {"YWI", "Y=WI"}},
    {"fraction", {"-1/3", "0.5"}, {"1/0", "half"}},
    {"regex", {"(a|b)+"}, {"(a"}},
};

TEST(Formats, EachTakesItsOwnSpellingOnly) {
  for (const auto& [name, fit, miss] : written_formats) {
    for (const char* text : fit) {
      EXPECT_TRUE(schema::find_format(name)->admits(text)) << name << " " << text;
    }
    for (const char* text : miss) {
      EXPECT_FALSE(schema::find_format(name)->admits(text)) << name << " " << text;
    }
  }
}

TEST(Formats, EachTakesItsExampleAndValuesOfOtherKinds) {
  for (const std::string& name : schema::format_names()) {
    const schema::format& each = *schema::find_format(name);
    EXPECT_TRUE(each.admits(each.example) && each.admits(true)) << name;
  }
}

}  // namespace
}  // namespace mkfan
