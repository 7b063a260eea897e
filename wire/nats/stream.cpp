#include "wire/nats/stream.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <deque>

#include "runtime/value/json.hpp"
#include "wire/ports/names.hpp"
#include "wire/ports/store_format.hpp"

namespace mkfan {
namespace {

constexpr std::size_t reads_in_flight =
    32;  // At most 22 MB: a third of what a server lets a client fall behind.
constexpr std::string_view format_label = "mkfan store format ";

constexpr std::int64_t first_reservation = 8 << 20;
constexpr std::int64_t largest_growth = 64 << 20;

/// Depends on nothing but the size before, so that nodes which find a stream full together ask for the same.
std::int64_t next_reservation(std::int64_t reserved, const account_limits& account) {
  const std::int64_t wanted = reserved + std::clamp(reserved, first_reservation, largest_growth);
  return std::min(wanted, account.max_stream_bytes.value_or(wanted));
}

bool is_full(const api_reply& reply) {
  return reply.error() == JSStreamStoreFailedErr && reply.description() == "maximum bytes exceeded";
}

std::string from_base64(const std::string& text) {
  std::string bytes(text.size() / 4 * 3, '\0');
  const int size =
      EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  const int padding = text.ends_with("==") ? 2 : static_cast<int>(text.ends_with('='));
  bytes.resize(static_cast<std::size_t>(std::max(size - padding, 0)));
  return bytes;
}

std::optional<stored_message> message_in(const value& body) {
  if (body.is_null()) {
    return std::nullopt;
  }
  const value& message = body["message"];
  return stored_message{static_cast<std::uint64_t>(message["seq"].integer_or(0)),
                        from_base64(message["data"].text()), message["subject"].text(),
                        message["time"].text()};
}

}  // namespace

std::optional<std::int64_t> stored_message::time_ms() const {
  std::tm parts{};
  return strptime(time.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) != nullptr ? std::optional{timegm(&parts) * 1000}
                                                                        : std::nullopt;
}

stream::stream(jetstream& api, keeps retention, const std::string& path)
    : api_{&api}, retention_{retention}, prefix_{api.connection().subject(path)} {
  // A stream's name may hold no dot. No name holds a tilde, so two streams never get the same one.
  name_ = prefix_;
  std::ranges::replace(name_, '.', '~');
  prefix_ += '.';
}

stream stream::of_run(jetstream& api, keeps retention, const std::string& kind, const std::string& run) {
  return {api, retention, kind + "." + run_token(run)};
}

std::map<std::string, std::string> stream::stamps_of_runs(jetstream& api, const std::string& kind) {
  const std::string subjects = api.connection().subject(kind + ".>");
  std::map<std::string, std::string> stamps;
  for (std::size_t offset = 0;;) {
    const value page =
        api.call("STREAM.LIST", fmt::format(R"({{"subject": "{}", "offset": {}}})", subjects, offset),
                 api.start())
            .body;
    for (const value& each : page["streams"].items()) {
      const std::string& name = each["config"]["name"].text();
      stamps[run_of_token(name.substr(name.rfind('~') + 1))] =
          fmt::format("{} {}", each["state"]["last_seq"].integer_or(0), each["state"]["last_ts"].text());
    }
    offset += page["streams"].items().size();
    if (page["streams"].items().empty() || std::cmp_greater_equal(offset, page["total"].integer_or(0))) {
      return stamps;
    }
  }
}

api_reply stream::publish(const std::string& item, std::string_view data, const nats_headers& headers,
                          if_missing choice) const {
  const patience time = api_->start();
  const std::string subject = prefix_ + item;
  bool created = false;
  while (true) {
    const auto reply = api_->connection().request(subject, data, headers).wait(patience::for_reply);
    // No answer means no stream or no leader. It is a timeout, too, when someone watches the subject.
    if (reply.how != nats_reply::outcome::answered && reply.how != nats_reply::outcome::disconnected) {
      if (auto found = api_->call("STREAM.INFO." + name_, "", time); found.error() == JSStreamNotFoundErr) {
        if (choice == if_missing::fail) {
          return found;
        }
        create(time);
        if (!std::exchange(created, true)) {
          continue;
        }
      }
    }
    if (auto acknowledgement = api_->interpret(reply, subject, time);
        acknowledgement && !(is_full(*acknowledgement) && grow(time))) {
      return std::move(*acknowledgement);
    }
  }
}

void stream::put(const std::string& item, std::string_view data) const {
  api_->require_success(publish(item, data, {}, if_missing::create), name_);
}

std::optional<stored_message> stream::get(const selector& which) const {
  return message_in(ask("MSG.GET", request_for(which), api_->start()));
}

void stream::get_each(std::uint64_t count, const std::function<selector(std::uint64_t)>& select,
                      const std::function<void(std::uint64_t, std::optional<stored_message>)>& visit) const {
  const std::string subject = fmt::format("{}STREAM.MSG.GET.{}", api_prefix, name_);
  std::deque<nats_connection::pending_reply> window;
  std::optional<patience> time;
  for (std::uint64_t next = 0; next < count;) {
    while (window.size() < reads_in_flight && next + window.size() < count) {
      window.push_back(api_->connection().request(subject, request_for(select(next + window.size()))));
    }
    if (!time) {
      time = api_->start();
    }
    if (const auto reply = api_->interpret(window.front().wait(patience::for_reply), subject, *time)) {
      window.pop_front();
      time.reset();
      visit(next++, message_in(body_unless_missing(*reply)));
    } else {
      window.clear();  // Those behind a lost request were most likely lost with it.
    }
  }
}

void stream::scan_under(const std::string& prefix,
                        const std::function<void(const stored_message&)>& visit) const {
  const stream_extent held = extent();
  const std::string wanted = prefix_ + prefix + ".";
  get_each(
      held.messages == 0 ? 0 : held.last_sequence - held.first_sequence + 1,
      [&](std::uint64_t i) { return held.first_sequence + i; },
      [&](std::uint64_t /*i*/, const std::optional<stored_message>& message) {
        if (message && message->subject.starts_with(wanted)) {
          visit(*message);
        }
      });
}

std::vector<std::string> stream::items_under(const std::string& prefix) const {
  std::vector<std::string> items;
  while (true) {
    const value page =
        info(fmt::format(R"({{"subjects_filter": "{}{}.>", "offset": {}}})", prefix_, prefix, items.size()),
             api_->start());
    const value_map& subjects = page["state"]["subjects"].entries();
    for (const auto& [subject, messages] : subjects) {
      items.push_back(subject.substr(prefix_.size()));
    }
    if (subjects.empty() || std::cmp_greater_equal(items.size(), page["total"].integer_or(0))) {
      break;
    }
  }
  std::erase_if(items, [](const std::string& item) { return !is_valid_key(item); });
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

stream_extent stream::extent() const {
  const value found = info("", api_->start());
  const value& state = found["state"];
  return {static_cast<std::uint64_t>(state["messages"].integer_or(0)),
          static_cast<std::uint64_t>(state["last_seq"].integer_or(0)),
          found["config"]["num_replicas"].integer_or(1) > 1,
          static_cast<std::uint64_t>(state["first_seq"].integer_or(0))};
}

std::int64_t stream::replicas() const {
  return info("", api_->start())["config"]["num_replicas"].integer_or(0);
}

void stream::check_format() const {
  static_cast<void>(info("", api_->start()));
}

void stream::erase(std::uint64_t sequence) const {
  const auto reply = api_->call("STREAM.MSG.DELETE." + name_,
                                fmt::format(R"({{"seq": {}, "no_erase": true}})", sequence), api_->start());
  // A message that is gone already is reported with the same code as any other failure.
  if (reply.error() != 0 && get(sequence)) {
    api_->require_success(reply, name_);
  }
}

void stream::erase_under(const std::string& prefix) const {
  ask("PURGE", fmt::format(R"({{"filter": "{}{}.>"}})", prefix_, prefix), api_->start());
}

void stream::remove() const {
  ask("DELETE", "", api_->start());
}

value stream::ask(const char* operation, const std::string& request, const patience& time) const {
  return body_unless_missing(api_->call(fmt::format("STREAM.{}.{}", operation, name_), request, time));
}

value stream::body_unless_missing(const api_reply& reply) const {
  if (reply.error() == JSStreamNotFoundErr || reply.error() == JSNoMessageFoundErr) {
    return {};
  }
  api_->require_success(reply, name_);
  return reply.body;
}

value stream::info(const std::string& request, const patience& time) const {
  value found = ask("INFO", request, time);
  if (const std::string& label = found["config"]["description"].text(); label.starts_with(format_label)) {
    require_known_format(fmt::format("the stream {} on {}", name_, api_->connection().server()),
                         std::strtoll(label.c_str() + format_label.size(), nullptr, 10));
  }
  return found;
}

std::string stream::request_for(const selector& which) const {
  if (const auto* item = std::get_if<std::string>(&which)) {
    return fmt::format(R"({{"last_by_subj": "{}{}"}})", prefix_, *item);
  }
  return fmt::format(R"({{"seq": {}}})", std::get<std::uint64_t>(which));
}

void stream::create(const patience& time) const {
  std::int64_t replicas = api_->replicas();
  if (replicas == 0) {
    replicas = of_keys(*api_).replicas();
  }
  auto reply = try_create(replicas == 0 ? clustered_replicas : replicas, time);
  if (replicas == 0 && reply.error() == JSStreamReplicasNotSupportedErr) {
    reply = try_create(1, time);
  }
  // NATS 2.9 may tell the slower of two creators that the stream overlaps, though only with itself.
  const bool another_was_quicker = reply.error() == JSStreamNameExistErr ||
                                   (reply.error() == JSStreamSubjectOverlapErr && !info("", time).is_null());
  if (!another_was_quicker) {
    api_->require_success(reply, name_);
  }
}

api_reply stream::try_create(std::int64_t replicas, const patience& time) const {
  value_map config{{"name", name_},
                   {"description", fmt::format("{}{}", format_label, store_format)},
                   {"subjects", value_list{prefix_ + ">"}},
                   {"storage", "file"},
                   {"num_replicas", replicas},
                   {"max_msgs_per_subject", retention_ == keeps::last_of_each_item ? 1 : -1},
                   {"discard", "new"}};  // At a limit, refuse a write and never drop an old one.
  api_reply reply = api_->call("STREAM.CREATE." + name_, to_json(config), time);
  if (reply.error() == JSStreamMaxBytesRequiredErr) {
    config.set("max_bytes", next_reservation(0, api_->account(replicas)));
    reply = api_->call("STREAM.CREATE." + name_, to_json(config), time);
  }
  return reply;
}

bool stream::grow(const patience& time) const {
  const account_limits account = api_->account(replicas());
  const value found = info("", time);
  const std::int64_t reserved = found["config"]["max_bytes"].integer_or(0);
  const auto room = reserved - found["state"]["bytes"].integer_or(0);
  if (!account.needs_max_bytes || reserved <= 0) {
    return false;
  }
  if (std::cmp_greater(room, 2 * api_->connection().part_bytes())) {
    time.pause("a stream is growing", patience::for_leader);  // Another node was quicker.
    return true;
  }
  const std::int64_t wanted = next_reservation(reserved, account);
  if (wanted <= reserved) {
    return false;
  }
  value_map config = found["config"].entries();
  config.set("max_bytes", wanted);
  // Sent once only: repeated after others had grown the stream further, it would shrink it and drop messages.
  const std::string subject = fmt::format("{}STREAM.UPDATE.{}", api_prefix, name_);
  const auto reply = api_->connection().request(subject, to_json(config)).wait(patience::for_reply);
  if (const auto verdict = api_->interpret(reply, subject, time)) {
    api_->require_success(*verdict, name_);
  }
  return true;
}

}  // namespace mkfan
