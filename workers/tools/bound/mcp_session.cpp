#include "workers/tools/bound/mcp_session.hpp"

#include <fmt/format.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <csignal>
#include <system_error>

#include "base/limits.hpp"
#include "base/os/thread.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"
#include "workers/tools/bound/mcp_protocol.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

/// A reply may hold its text twice, escaped, so a line is longer than the output that it carries.
constexpr std::size_t most_line_bytes = 4 * limits::reply_bytes;

value_map with_modern_meta(value_map params) {
  value_map meta = params["_meta"].entries();
  meta.set(mcp::version_key, mcp::modern_version);
  meta.set(mcp::capabilities_key, value_map{});
  meta.set("io.modelcontextprotocol/clientInfo", mcp::identity());
  params.set("_meta", std::move(meta));
  return params;
}

}  // namespace

mcp_session::mcp_session(const child_command& how)
    : child_{how}, wake_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)} {
  if (!wake_) {
    throw std::system_error{errno, std::generic_category()};
  }
  send({{"id", ++last_id_},
        {"method", "initialize"},
        {"params", value_map{{"protocolVersion", mcp::legacy_versions.front()},
                             {"capabilities", value_map{}},
                             {"clientInfo", mcp::identity()}}}});
  thread_ = start_thread("mcp", [this] { serve(); });
}

mcp_session::~mcp_session() {
  {
    const std::lock_guard lock{mutex_};
    end("closed");
  }
  thread_.join();
}

bool mcp_session::has_ended() const {
  const std::lock_guard lock{mutex_};
  return phase_ == phase::ended;
}

mcp_outcome mcp_session::request(std::string_view method, value_map params,
                                 std::chrono::steady_clock::time_point deadline,
                                 const std::stop_token& abandoned) {
  std::unique_lock lock{mutex_};
  changed_.wait_until(lock, abandoned, deadline, [this] { return phase_ > phase::discovering; });
  mcp_outcome outcome{.sent = phase_ == phase::legacy || phase_ == phase::modern};
  if (outcome.sent) {
    const std::int64_t id = ++last_id_;
    const value& reply = replies_[id];
    send({{"id", id},
          {"method", method},
          {"params", phase_ == phase::modern ? with_modern_meta(std::move(params)) : std::move(params)}});
    if (!changed_.wait_until(lock, abandoned, deadline,
                             [&] { return !reply.is_null() || phase_ == phase::ended; })) {
      send({{"method", "notifications/cancelled"}, {"params", value_map{{"requestId", id}}}});
    }
    outcome.reply = reply;
    replies_.erase(id);
  }
  if (outcome.reply.is_null()) {
    outcome.how = phase_ == phase::ended ? mcp_outcome::kind::ended : mcp_outcome::kind::late;
    outcome.cause = cause_;
    outcome.last_words = last_words_;
  }
  return outcome;
}

void mcp_session::serve() {
  std::string sending;
  std::size_t sent = 0;
  std::string received;
  for (bool open = true; open;) {
    const std::size_t scanned = received.size();
    sent += child_.pump(std::string_view{sending}.substr(sent), received, 1s, wake_.get());
    take_lines(received, scanned);
    eventfd_t ignored = 0;
    eventfd_read(wake_.get(), &ignored);

    const std::lock_guard lock{mutex_};
    last_words_ = child_.last_words();
    if (sent == sending.size()) {
      sending = std::exchange(outbox_, {});
      sent = 0;
    }
    if (child_.finished()) {
      end("the server " + child_.ending());
    } else if (received.size() > most_line_bytes) {
      end(fmt::format("the server wrote a line of more than {} bytes", most_line_bytes));
    } else if (outbox_.size() > (replies_.size() + 1) * 2 * limits::tool_input_bytes) {
      end("the server has stopped reading");
    }
    open = phase_ != phase::ended;
  }
  shut_down();
}

void mcp_session::take_lines(std::string& received, std::size_t from) {
  std::size_t start = 0;
  for (std::size_t stop = 0; (stop = received.find('\n', from)) != std::string::npos;
       from = start = stop + 1) {
    // Servers do print banners to stdout, against the rules. Such a line is passed over.
    const std::string_view line{&received[start], stop - start};
    if (const auto message = parse_input_json(to_valid_utf8(line))) {
      const bool is_garbled = message->entries().contains("result") && find_invalid_utf8(line);
      const std::lock_guard lock{mutex_};
      receive(is_garbled
                  ? value{mcp::error_reply((*message)["id"], mcp::parse_error, "the reply is not UTF-8")}
                  : *message);
    }
  }
  received.erase(0, start);
}

void mcp_session::shut_down() {
  child_.close_input();
  for (const int next_signal : {SIGTERM, SIGKILL}) {
    const auto deadline = std::chrono::steady_clock::now() + 1s;
    for (std::string unread; !child_.finished() && std::chrono::steady_clock::now() < deadline;
         unread.clear()) {
      child_.pump({}, unread, 10ms);
    }
    child_.send_signal(next_signal);
  }
}

void mcp_session::receive(const value& message) {
  const value& id = message["id"];
  if (id.is_null() || phase_ == phase::ended) {
    return;  // A notification: progress, a log line, a changed list.
  }
  if (message["method"].text() == "ping") {
    send({{"id", id}, {"result", value_map{}}});
  } else if (!message["method"].is_null()) {
    send(mcp::error_reply(id, mcp::method_not_found, "Method not found"));
  } else if (const auto awaited = replies_.find(id.integer_or(0)); awaited != replies_.end()) {
    awaited->second = message;
  } else if (phase_ <= phase::discovering && id.integer_or(0) == last_id_) {
    go_on_opening(message);
  }
  changed_.notify_all();
}

void mcp_session::go_on_opening(const value& reply) {
  const value& result = reply["result"];
  const std::string& version = result["protocolVersion"].text();
  const value_list& offered = result["supportedVersions"].items();
  if (phase_ == phase::discovering) {
    if (std::find(offered.begin(), offered.end(), value{mcp::modern_version}) != offered.end()) {
      phase_ = phase::modern;
    } else {
      end(cause_);
    }
  } else if (result.is_null()) {
    phase_ = phase::discovering;
    cause_ = "the server refused to open a session: " + reply["error"]["message"].text();
    send({{"id", ++last_id_}, {"method", "server/discover"}, {"params", with_modern_meta({})}});
  } else if (mcp::is_legacy(version)) {
    phase_ = phase::legacy;
    send({{"method", "notifications/initialized"}});
  } else {
    end(fmt::format("the server speaks MCP '{}', which mkfan does not", version));
  }
}

void mcp_session::send(value_map message) {
  outbox_ += mcp::to_line(std::move(message));
  eventfd_write(wake_.get(), 1);
}

void mcp_session::end(std::string cause) {
  if (std::exchange(phase_, phase::ended) != phase::ended) {
    cause_ = std::move(cause);
  }
  eventfd_write(wake_.get(), 1);
  changed_.notify_all();
}

}  // namespace mkfan
