#include "conformance/oracle/questioner.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <map>

#include "base/os/random.hpp"
#include "conformance/oracle/consultation.pb.h"
#include "wire/codec/tasks.hpp"

namespace mkfan {

std::string script_subject(const std::string& name) {
  return "script." + name;
}

std::string new_script_name() {
  return fmt::format("{:016x}", secure_random());
}

/// Shared with the repeating thread. Nothing is published and no handler is called under the lock, because
/// the transport may deliver inside `publish`.
struct questioner::open_questions {
  using clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds repeat_interval{100};

  struct entry {
    std::string message;
    clock::time_point deadline;
    call_handler done;
  };

  void settle(std::uint64_t id, call_result result) {
    std::unique_lock lock{mutex};
    const auto asked = waiting.extract(id);
    lock.unlock();
    if (asked) {
      asked.mapped().done(std::move(result));
    }
  }

  void hear(const std::string& bytes) {
    if (pb::ScriptAnswer heard; heard.ParseFromString(bytes)) {
      settle(heard.id(), decode_call(heard.result()));
    }
  }

  void repeat_until_closed() {
    std::unique_lock lock{mutex};
    while (!closing.wait_for(lock, repeat_interval, [&] { return closed; })) {
      const std::map<std::uint64_t, entry> due = waiting;
      lock.unlock();
      for (const auto& [id, each] : due) {
        if (clock::now() < each.deadline) {
          messages->publish(subject, each.message);
        } else {
          settle(id, {.status = call_status::transient, .text = "the script did not answer in time"});
        }
      }
      lock.lock();
    }
  }

  std::shared_ptr<transport> messages;
  std::string subject;
  std::mutex mutex;
  std::condition_variable closing;
  bool closed = false;
  std::map<std::uint64_t, entry> waiting;
};

questioner::questioner(const std::shared_ptr<transport>& messages, const std::string& script)
    : open_{std::make_shared<open_questions>()},
      repeater_{"script", [open = open_] { open->repeat_until_closed(); }},
      subscription_{messages->subscribe(script_subject(name_),
                                        [open = open_](const std::string& bytes) { open->hear(bytes); })} {
  open_->messages = messages;
  open_->subject = script_subject(script);
}

questioner::~questioner() {
  const std::lock_guard lock{open_->mutex};
  open_->closed = true;
  open_->waiting.clear();
  open_->closing.notify_all();
}

void questioner::ask(const value& call, std::chrono::milliseconds deadline, call_handler done) {
  if (!repeater_.ensure_started()) {
    done({.status = call_status::transient, .text = out_of_threads});
    return;
  }
  pb::ScriptQuestion asked;
  asked.set_id(secure_random());
  asked.set_reply_to(name_);
  asked.set_call(encode_value(call));
  std::string message = asked.SerializeAsString();
  {
    const std::lock_guard lock{open_->mutex};
    open_->waiting[asked.id()] = {message, open_questions::clock::now() + deadline, std::move(done)};
  }
  open_->messages->publish(open_->subject, std::move(message));
}

}  // namespace mkfan
