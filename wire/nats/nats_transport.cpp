#include "wire/nats/nats_transport.hpp"

#include <spdlog/spdlog.h>

#include "base/hash.hpp"
#include "wire/nats/connection.hpp"
#include "wire/nats/fragments.hpp"
#include "wire/nats/send_queue.hpp"
#include "wire/ports/names.hpp"
#include "wire/ports/subscriber.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;
using steady_clock = std::chrono::steady_clock;

/// The sender of a large message waits for a receiver after this many fragments. A server cuts off a
/// client that falls 64 MiB behind, and nothing else in core NATS holds a sender back.
constexpr std::size_t fragments_per_receipt = 4;
constexpr auto receipt_timeout = 5s;

/// Receives the frames of one subscription, on the one thread that NATS.c gives it.
class frame_receiver {
public:
  frame_receiver(std::weak_ptr<nats_connection> connection, std::shared_ptr<subscriber> receiver)
      : connection_{std::move(connection)}, receiver_{std::move(receiver)} {}

  void operator()(const nats_message& frame) {
    const auto now = steady_clock::now();
    auto outcome = frames_.accept(frame.data, now);
    if (!outcome) {
      if (now >= quiet_until_) {  // A flood of bad frames must not become a flood of lines.
        spdlog::warn("dropped a message on {}: {}", frame.subject, outcome.error());
        quiet_until_ = now + 1s;
      }
    } else if (auto& message = *outcome) {
      receiver_->deliver(std::move(*message));
    } else if (const auto connection = connection_.lock()) {
      connection->acknowledge(frame);
    }
  }

private:
  std::weak_ptr<nats_connection> connection_;
  std::shared_ptr<subscriber> receiver_;
  reassembler frames_;
  steady_clock::time_point quiet_until_;
};

class nats_transport final : public transport, public std::enable_shared_from_this<nats_transport> {
public:
  explicit nats_transport(const nats_options& options)
      : connection_{std::make_shared<nats_connection>(options, "mkfan messages")} {}

  ~nats_transport() override {
    sends_.post([this] { connection_->flush(); });
  }

  void publish(const std::string& subject, std::string message) override {
    const std::size_t size = message.size();
    if (!is_valid_key(subject) || size > largest_message) {
      spdlog::error("cannot send {} bytes to '{}': the subject is invalid, or the size above {}", size,
                    subject, largest_message);
      return;
    }
    offer(sends_, size, [this, to = address(subject), message = std::move(message)]() mutable {
      send(to, std::move(message));
    });
  }

  subscription subscribe(const std::string& subject, handler receive) override {
    require_key(subject);
    const auto receiver = std::make_shared<subscriber>(std::move(receive));
    const auto listening = std::make_shared<nats_connection::listening>();
    // Through the queue, so that it neither blocks nor comes after a later `publish`.
    sends_.post([this, from = address(subject), receiver, listening] {
      *listening = connection_->listen(from, frame_receiver{connection_, receiver});
    });
    return {receiver.get(), [self = shared_from_this(), receiver, listening](subscriber*) {
              receiver->close();
              self->sends_.post([connection = self->connection_, listening] {
                connection->stop_listening(std::move(*listening));
              });
            }};
  }

  void ping() override { connection_->ping(); }

private:
  [[nodiscard]] std::string address(const std::string& subject) const {
    return connection_->subject("msg." + subject);
  }

  static void offer(send_queue& queue, std::size_t size, send_queue::task work) {
    if (!queue.offer(size, std::move(work))) {
      spdlog::warn("dropped a message of {} bytes: too much is waiting to be sent", size);
    }
  }

  void send(const std::string& to, std::string message) {
    const std::size_t size = message.size();
    if (size <= connection_->part_bytes()) {
      connection_->publish(to, whole_frame(message));
    } else {
      offer(large_sends_, size, [this, to, message = std::move(message)] { send_fragments(to, message); });
    }
  }

  void send_fragments(const std::string& to, std::string_view message) {
    const std::uint64_t id = checksum(unique_token());
    const std::size_t step = connection_->part_bytes();
    bool going = true;
    for (std::size_t offset = 0, count = 1; going && offset < message.size(); offset += step, ++count) {
      const std::string frame = fragment_frame(id, message, offset, step);
      const bool is_last = offset + step >= message.size();
      if (count % fragments_per_receipt == 0 && !is_last) {
        going = connection_->request(to, frame).wait(receipt_timeout).how == nats_reply::outcome::answered;
      } else {
        going = connection_->publish(to, frame);
      }
    }
  }

  std::shared_ptr<nats_connection> connection_;
  send_queue large_sends_{30s};  ///< Apart, so that a heartbeat never waits behind one.
  send_queue sends_{5s};
};

}  // namespace

std::shared_ptr<transport> open_nats_transport(const nats_options& options) {
  return std::make_shared<nats_transport>(options);
}

}  // namespace mkfan
