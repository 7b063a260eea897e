#include <deque>

#include "actors/supervisor/supervisor.hpp"
#include "actors/worker/worker.hpp"
#include "base/assert.hpp"
#include "base/overloaded.hpp"
#include "runtime/yaml/yaml.hpp"
#include "tests/fuzz/target.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan::fuzz {
namespace {

using namespace std::chrono_literals;

constexpr const char* run_id = "fuzz";
constexpr const char* machine_source = R"(
machine: fuzz
entry: map
context: {rows: []}
states:
  map: {over: "{{rows}}", prompt: "Name {{item}}", output: names, gates: [{when: fine, then: ok, to: send}]}
  send: {tool: send_reply, input: {to: "{{names}}"}, output: sent, gates: [{when: otherwise, then: ok, to: END}]}
)";

class willing_backends final : public backend_factory {
public:
  tl::expected<run_backends, std::string> accept(const pb::Needs& /*needs*/) override {
    run_backends terms{.routes = {{.provider = {.name = "fuzz"}}}};
    terms.routes.front().provider.tiers.fill({"model", {{"max_tokens", 100}}});
    return terms;
  }
};

struct new_run {
  pb::Entry first_entry;
  blob_set blobs;

  new_run() {
    pb::Program code;
    code.add_machines()->set_name(run_id);
    code.mutable_machines(0)->set_document(encode_value(parse_yaml(machine_source, run_id).root));
    const plan top{
        .rules = {.program = make_payload(code.SerializeAsString(), 0, blobs).hash(), .auto_budget = true},
        .machine = run_id,
        .context = {{"rows", value_list{"a", "b", "c"}}}};
    pb::Group& root = *first_entry.add_records()->mutable_opened();
    root = encode_opening({.shared = top, .width = 1}, blobs);
    root.set_id(1);
    pb::Resumed& terms = *first_entry.add_records()->mutable_resumed();
    terms.mutable_manifest()->set_run(run_id);
    terms.mutable_manifest()->set_uid(1);
    *terms.mutable_options()->mutable_rules() = encode_rules(top.rules);
    terms.mutable_needs()->set_model(true);
    terms.mutable_needs()->add_tools("send_reply");
    terms.mutable_limits()->set_max_tokens(100'000);
  }

  [[nodiscard]] stored_run stored() const {
    stored_run run{.id = run_id};
    apply_entry(run, first_entry, 0);
    return run;
  }
};

/// A supervisor and a worker on one run, with their messages held where a script can change them.
class conversation {
public:
  explicit conversation(const new_run& run)
      : blobs_{run.blobs}, replica_{run.stored()}, supervisor_{run.stored(), {"n", "n"}} {
    settle();
  }

  [[nodiscard]] bool has_ended() const { return replica_.state.head().ended(); }
  [[nodiscard]] bool has_result() const { return replica_.state.head().has_root(); }
  std::deque<std::string>& in_flight() { return in_flight_; }

  void deliver(std::string_view bytes) {
    if (const auto message = open_envelope(bytes)) {
      supervisor_.receive(*message, now_);
      worker_.receive(*message, now_);
    }
    settle();
  }

  void wait(duration span) {
    now_ += span;
    settle();
  }

private:
  void settle() {
    for (bool acted = true; acted;) {
      acted = false;
      for (auto& effect : supervisor_.flush(now_)) {
        acted = true;
        perform(effect);
      }
      for (auto& effect : worker_.flush(now_)) {
        acted = true;
        perform(effect);
      }
    }
  }

  /// Whatever a supervisor was told, what it writes must be readable.
  void store(supervising::append& entry) {
    blobs_.merge(entry.blobs);
    apply_entry(replica_, decode_entry(run_id, entry.at, entry.entry), entry.entry.size());
    supervisor_.appended(true);
  }

  void perform(supervising::effect& effect) {
    std::visit(
        overloaded{[&](supervising::publish& sent) { in_flight_.push_back(std::move(sent.message)); },
                   [&](supervising::append& entry) { store(entry); },
                   [&](supervising::fetch& wanted) { supervisor_.fetched(wanted.hash, blobs_[wanted.hash]); },
                   [](auto& /*other*/) {}},
        effect);
  }

  void perform(working::effect& effect) {
    std::visit(overloaded{[&](working::publish& sent) { in_flight_.push_back(std::move(sent.message)); },
                          [&](working::start_branch& order) {
                            branches_.try_emplace(order.job.number, order.group, std::move(order.assignment),
                                                  cache_);
                            think(order.job);
                          },
                          [&](working::resume_branch& order) {
                            branches_.at(order.job.number).give(*order.answer);
                            think(order.job);
                          },
                          [&](working::attempt& call) {
                            worker_.on_result(call.job, {.text = R"({"choice": 1})", .usage = {10, 5}}, now_);
                          },
                          [](auto& /*other*/) {}},
               effect);
  }

  void think(working::job_id job) {
    working::branch& thinker = branches_.at(job.number);
    auto next = thinker.advance();
    while (const auto* need = std::get_if<need_chunk>(&next)) {
      if (!blobs_.contains(need->hash)) {
        return worker_.stepped(job, working::broken{"no such blob"}, now_);
      }
      thinker.supply(need->hash, make_content(blobs_.at(need->hash)));
      next = thinker.advance();
    }
    worker_.stepped(job, std::get<working::branch_step>(std::move(next)), now_);
  }

  instant now_ = 1h;
  blob_set blobs_;
  stored_run replica_;
  supervising::supervisor supervisor_;
  working::worker worker_{{"n", "n", 2, 2s, [drawn = std::uint64_t{0}]() mutable { return ++drawn; }},
                          std::make_shared<willing_backends>()};
  content_cache cache_{1U << 20};
  std::map<std::uint64_t, working::branch> branches_;
  std::deque<std::string> in_flight_;
};

/// Zero once the script is used up.
std::size_t take_byte(std::string_view& script) {
  const std::string_view first = script.substr(0, 1);
  script.remove_prefix(first.size());
  return first.empty() ? 0 : static_cast<unsigned char>(first[0]);
}

std::string_view take_text(std::string_view& script) {
  const std::size_t size = take_byte(script);
  const std::string_view text = script.substr(0, size);
  script.remove_prefix(text.size());
  return text;
}

/// Does to the oldest message what the script's next letter says. Any other byte delivers it as it is.
void play_move(conversation& talk, std::string_view& script) {
  if (talk.in_flight().empty()) {
    return talk.wait(100ms);
  }
  std::string message = std::move(talk.in_flight().front());
  talk.in_flight().pop_front();
  switch (take_byte(script)) {
    case 'd':  // Drop.
      return;
    case 'r':  // Repeat later.
      talk.in_flight().push_back(message);
      break;
    case 'w':  // Wait first.
      talk.wait(take_byte(script) * 20ms);
      break;
    case 'i':  // Insert any bytes before it.
      talk.deliver(take_text(script));
      break;
    case 'm':  // Merge fields into it, which is what Protobuf makes of appended bytes.
      message += take_text(script);
      break;
    case 's': {  // Set one byte.
      const std::size_t high = take_byte(script);
      const std::size_t at = (high << 8U | take_byte(script)) % message.size();
      message[at] = static_cast<char>(take_byte(script));
      break;
    }
    default:
      break;
  }
  talk.deliver(message);
}

}  // namespace

/// Random bytes seldom get past a handshake, so the input is a script that damages a real run's messages.
/// A supervisor may give the run up as `malformed`; nothing else may throw, crash or spin.
void try_input(std::string_view bytes) {
  constexpr int most_moves = 200;
  static const new_run run;
  const bool is_undamaged = bytes.find_first_of("dwims") == std::string_view::npos && bytes.size() < 20;
  conversation talk{run};
  try {
    for (int move = 0; move < most_moves && !talk.has_ended(); ++move) {
      play_move(talk, bytes);
    }
  } catch (const malformed&) {
    MKFAN_ASSERT(!is_undamaged);
  }
  MKFAN_ASSERT(talk.has_result() || !is_undamaged);
}

}  // namespace mkfan::fuzz
