#include "workers/providers/batch_client.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "workers/http/redaction.hpp"
#include "workers/providers/reply_json.hpp"
#include "workers/providers/signs.hpp"
#include "workers/providers/web_page.hpp"

namespace mkfan {
namespace {

using std::chrono::system_clock;

constexpr double usual_patience_seconds = 300;
/// On top of the difference that a reply's `Date` shows, since a clock may have been set in between.
constexpr std::chrono::hours clock_skew{1};

/// As in "limit: 2,000,000 enqueued tokens", or Azure's "limit of 50k".
std::int64_t stated_limit(std::string_view message) {
  constexpr double most = 1e15;
  for (const std::string_view lead : {"limit: ", "limit of "}) {
    const std::size_t at = message.find(lead);
    std::string_view rest = at == message.npos ? "" : message.substr(at + lead.size());
    double limit = 0;
    for (; rest.find_first_of("0123456789,") == 0; rest.remove_prefix(1)) {
      limit = rest.front() == ',' ? limit : limit * 10 + (rest.front() - '0');
    }
    limit *= rest.starts_with('k') ? 1e3 : rest.starts_with('m') ? 1e6 : 1;
    if (limit > 0) {
      return std::llround(std::min(limit, most));
    }
  }
  return 0;
}

bool lacks_route(int status) {
  return status == 404 || status == 405 || status == 501;
}

bool may_have_been_served(const http_reply& reply) {
  if (reply.failure != http_failure::none) {
    return reply.failure != http_failure::unreachable && reply.failure != http_failure::misconfigured;
  }
  return (reply.status >= 500 && !lacks_route(reply.status)) || reply.status == 408 || reply.status == 409;
}

/// The earliest time that the provider's clock can have shown when this machine's showed `local`.
wall_time earliest_at_provider(wall_time local, const http_reply& reply) {
  const wall_time now = system_clock::now();
  const wall_time theirs = parse_utc(reply.header("date"), http_date).value_or(now);
  return local - (now - std::min(theirs, now)) - clock_skew;
}

}  // namespace

batch_outcome<void> unless_absent(const batch_outcome<value>& outcome) {
  if (outcome || outcome.error().kind == batch_failure::absent) {
    return {};
  }
  return tl::unexpected{outcome.error()};
}

std::optional<std::int64_t> read_queue_limit(const provider_error& error) {
  constexpr std::string_view of_tokens[] = {"token_limit_exceeded", "enqueued token"};
  constexpr std::string_view of_requests[] = {"queue"};
  if (shows(error.evidence, of_tokens)) {
    return stated_limit(ascii_lower(error.message));
  }
  return error.status == 429 && shows(error.evidence, of_requests) ? std::optional<std::int64_t>{0}
                                                                   : std::nullopt;
}

std::string batch_client::url(std::string_view path) const {
  return join_url(live_.api.provider().base_url, path);
}

batch_outcome<value> batch_client::ask(const std::string& url, const blocking_request& request) const {
  return send(url, request, on_repeat::harmless).map([](const http_reply& reply) {
    return parse_reply_json(reply.body);
  });
}

batch_outcome<std::string> batch_client::create(const std::string& url,
                                                const blocking_request& request) const {
  const batch_outcome<http_reply> reply = send(url, request, on_repeat::makes_another);
  if (!reply) {
    return tl::unexpected{reply.error()};
  }
  std::string id = parse_reply_json(reply->body)["id"].text();
  if (id.empty()) {
    return batch_fails(batch_failure::unknown, explain(url, *reply, live_.key()).what);
  }
  return id;
}

batch_outcome<void> batch_client::list(const listing& source, wall_time not_before,
                                       const std::function<void(const value&)>& show) const {
  const std::string first =
      source.url + (source.url.find('?') == std::string::npos ? "?" : "&") + source.query;
  std::set<std::string> asked;
  for (std::string page_url = first; asked.insert(page_url).second;) {
    const batch_outcome<http_reply> reply = send(page_url, {}, on_repeat::harmless);
    if (!reply) {
      return tl::unexpected{reply.error()};
    }
    const value page = parse_reply_json(reply->body);
    if (page["data"].if_list() == nullptr) {
      return batch_fails(batch_failure::absent, public_url(page_url) + " gives no list");
    }
    const wall_time earliest = earliest_at_provider(not_before, *reply);
    const value_list& items = page["data"].items();
    bool has_recent = false;
    for (const value& item : items) {
      if (source.created(item).value_or(earliest) >= earliest) {
        has_recent = true;
        show(item);
      }
    }
    if (!has_recent || !page["has_more"].truthy()) {
      return {};
    }
    page_url = fmt::format("{}&{}={}", first, source.cursor, url_escaped(items.back()["id"].text()));
  }
  return batch_fails(batch_failure::lasting, public_url(first) + " gives the same page again");
}

std::string batch_client::quote(std::string_view said) const {
  return one_line_cause(without_secrets_of(live_.api.provider(), std::string{said}), live_.key());
}

batch_outcome<http_reply> batch_client::send(const std::string& url, const blocking_request& request,
                                             on_repeat repeat) const {
  const provider_config& provider = live_.api.provider();
  const std::string key = live_.key();
  http_endpoint endpoint = live_.api.endpoint(key);
  endpoint.url = url;
  if (!is_same_origin(url, provider.base_url)) {
    endpoint.headers.clear();
  }
  const std::chrono::duration<double> patience{
      provider.limits.timeout_seconds.value_or(usual_patience_seconds)};
  http_reply reply;
  try {
    reply = perform(std::move(endpoint), request, std::chrono::ceil<std::chrono::seconds>(patience));
  } catch (const std::system_error& error) {
    const bool may_pass = error.code() == std::errc::too_many_files_open;
    return batch_fails(may_pass ? batch_failure::passing : batch_failure::lasting, error.what());
  }
  if (reply.failure == http_failure::none && reply.status / 100 == 2) {
    return reply;
  }
  batch_failure failure = explain(url, reply, key);
  if (repeat == on_repeat::makes_another && may_have_been_served(reply)) {
    failure.kind = batch_failure::unknown;
  } else if (repeat == on_repeat::makes_another && failure.kind == batch_failure::absent) {
    failure.kind = batch_failure::lasting;
  }
  if (repeat == on_repeat::makes_another && lacks_route(reply.status)) {
    failure.what += "; this provider may have no batch API";
  }
  return tl::unexpected{std::move(failure)};
}

batch_failure batch_client::explain(const std::string& url, const http_reply& reply,
                                    const std::string& used_key) const {
  const exchange_result exchange = read_exchange(live_.api, {}, reply, used_key, system_clock::now());
  const bool is_our_key = exchange.key_was_rejected && is_same_origin(url, live_.api.provider().base_url);
  const call_result result = is_our_key ? live_.conclude({}, used_key, reply) : exchange.result;
  const provider_error error = read_error(reply.status, parse_reply_json(reply.body), reply.body);
  batch_failure failure{.what = fmt::format("{}: {}", public_url(url), result.text),
                        .queue_limit = read_queue_limit(error)};
  const bool may_pass = failure.queue_limit || result.status == call_status::transient ||
                        result.status == call_status::throttled || result.status == call_status::adjusted;
  // A gateway's page is not the provider's word that a batch is gone, and its lines would be bought again.
  if ((reply.status == 404 || reply.status == 410) && !is_web_page(reply.body)) {
    failure.kind = batch_failure::absent;
  } else if (!may_pass || lacks_route(reply.status)) {
    failure.kind = batch_failure::lasting;
  }
  return failure;
}

}  // namespace mkfan
