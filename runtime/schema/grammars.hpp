#pragma once

#include <string>

/// How formats are written, as regular expressions that may be joined to one another.
namespace mkfan::schema::grammar {

[[nodiscard]] std::string date();
/// RFC 3339, but the offset may be left out, as Pydantic does for a naive time. To demand one would make
/// a model invent a time zone that its source does not give.
[[nodiscard]] std::string time();
/// ISO 8601, with the sign and the fraction of a second that Pydantic writes.
[[nodiscard]] std::string duration();

/// In any script, and with a dot in the domain.
[[nodiscard]] std::string email();
[[nodiscard]] std::string hostname();
[[nodiscard]] std::string ipv4();
[[nodiscard]] std::string ipv6();

struct uri_options {
  bool relative = false;
  bool unicode = false;
  bool several_hosts = false;
};

/// RFC 3986. An `http` or `https` address must name a host.
[[nodiscard]] std::string uri(uri_options allowed);
[[nodiscard]] std::string uri_template();
[[nodiscard]] std::string json_pointer();

[[nodiscard]] std::string uuid();
[[nodiscard]] std::string uuid(char version);

}  // namespace mkfan::schema::grammar
