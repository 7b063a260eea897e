#pragma once

#include "actors/node/node_context.hpp"
#include "actors/supervisor/supervisor.hpp"

namespace mkfan {

/// The shell around one run's `supervisor`.
class supervisor_actor final : public actor {
public:
  struct appended {
    bool won = false;
  };
  struct fetched {
    std::string hash;
    std::string bytes;
  };
  struct steer {
    pb::Control control;
    std::string key;
  };
  struct hand_over {};
  struct overheard {
    pb::Envelope message;
  };
  struct failed {
    std::string what;
  };

  /// Called once, as the actor ends. The text is empty unless it could not go on.
  using farewell = std::function<void(const std::string& trouble)>;

  supervisor_actor(node_context& context, stored_run run, const supervising::claim& by, farewell retired);

  void handle(const arrival& message);
  void handle(overheard message);
  void handle(appended message);
  void handle(const fetched& message);
  void handle(const steer& message);
  void handle(hand_over message);
  void handle(const failed& message) { on_failure(message.what); }
  void handle(shut_down /*message*/) { quit(); }

private:
  void on_start() override;
  void settle() override;
  void on_failure(const std::string& what) override;
  void perform(supervising::publish& effect);
  void perform(supervising::append& effect);
  void perform(supervising::fetch& effect);
  void perform(supervising::erase_key& effect);
  void perform(supervising::notice& effect);
  void perform(supervising::retire& effect);

  node_context& context_;
  std::string run_;
  supervising::supervisor supervisor_;
  farewell retired_;
  transport::subscription subscription_;
};

}  // namespace mkfan
