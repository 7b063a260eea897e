#include "tests/simulation/sim_provider.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "runtime/schedule/retry.hpp"
#include "runtime/value/json.hpp"
#include "tests/simulation/world.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan::simulation {
namespace {

using namespace std::chrono_literals;

/// Fewer than a call's retries, so that chance alone fails no row.
constexpr int most_mishaps_of_a_prompt = 2;

/// An outage's probe belongs to no state.
bool is_probe(const call_request& call) {
  return call.state.empty();
}

/// The requests that a pack's rows would make alone, each with its key as its variant; or else the request
/// itself.
std::vector<call_request> rows_of(const call_request& call) {
  const auto& asked = std::get<model_request>(call.what);
  if (asked.call.rows == 1) {
    return {call};
  }
  const std::string text = "\n\n" + asked.user.render({});
  std::vector<call_request> rows;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = text.find("]\n", at) + 2;
    at = std::min(text.find("\n\n[row ", start), text.size());
    model_request alone;
    alone.user.append(text.substr(start, at - start));
    const std::size_t key = text.rfind(' ', start - 1) + 1;
    alone.variant = text.substr(key, start - 2 - key);
    rows.push_back({std::move(alone), call.state});
  }
  return rows;
}

std::string prompt_of(const call_request& call) {
  return std::get<model_request>(call.what).user.render({});
}

/// A line has only what was sent. The machines' prompts tell their states.
call_request request_behind(const model_call& call) {
  std::string text = call.user;
  for (std::size_t at = 0; (at = text.find("data-", at)) != std::string::npos; ++at) {
    text.erase(at + 5, text.find('>', at) - at - 5);
  }
  const std::string_view first = std::string_view{text}.substr(call.rows > 1 ? text.find('\n') + 1 : 0);
  const bool is_a_rows = std::ranges::any_of(std::array{"Name ", "Polish ", "Spell ", "Draft "},
                                             [&](const char* word) { return first.starts_with(word); });
  model_request asked{.call = call};
  asked.user.append(text);
  return {std::move(asked), is_a_rows ? "map" : "other"};
}

/// A pack has that of its worst row.
fate fate_of(const habits& treatment, const call_request& call, const std::string& prompt) {
  if (std::get<model_request>(call.what).call.rows > 1) {
    fate worst = fate::answered;
    for (const call_request& row : rows_of(call)) {
      worst = std::max(worst, fate_of(treatment, row, prompt_of(row)));
    }
    return worst;
  }
  return treatment.fate_of && !is_probe(call) ? treatment.fate_of(call, prompt) : fate::answered;
}

std::int64_t spike_of(const habits& treatment, const std::string& prompt) {
  return checksum(prompt) % 10 == 3 ? treatment.spike_tokens : 0;
}

token_usage bill_for(const habits& treatment, const model_call& call, const std::string& prompt) {
  if (!treatment.hidden_tokens) {
    return {10, 5};
  }
  const provider_config& provider = sim_provider::config();
  const token_usage worst = worst_usage(call, params_for(provider, call), output_cap(provider, call));
  return {worst.input + *treatment.hidden_tokens + spike_of(treatment, prompt), worst.output - 1};
}

bool is_left_out_of_packs(const call_request& row) {
  return checksum(prompt_of(row)) % 11 == 5;
}

/// Only the rows that it has are billed, so that a run's tokens are those of a sequential one.
call_result answer_pack(const habits& treatment, const call_request& call) {
  value_map answers;
  call_result reply{.model = "model"};
  for (const call_request& row : rows_of(call)) {
    if (const call_result alone = sim_provider::answer(treatment, row); !is_left_out_of_packs(row)) {
      answers.set(std::get<model_request>(row.what).variant, alone.text);
      reply.usage += alone.usage;
    }
  }
  reply.text = to_json(answers);
  return reply;
}

void count_replies(std::map<std::string, int>& counts, const call_request& call) {
  const std::vector<call_request> rows = rows_of(call);
  for (const call_request& row : rows) {
    if (rows.size() == 1 || !is_left_out_of_packs(row)) {
      ++counts[prompt_of(row)];
    }
  }
}

void charge(books& record, const habits& treatment, const std::string& prompt, const call_result& reply) {
  record.billed += reply.usage.total();
  record.spikes += spike_of(treatment, prompt);
  record.largest_bill = std::max(record.largest_bill, reply.usage.total());
}

call_result http_error(int status) {
  return {.status = status == 429 ? call_status::throttled : call_status::transient,
          .text = fmt::format("HTTP {}", status),
          .http_status = status};
}

}  // namespace

const provider_config& sim_provider::config() {
  static const provider_config only = [] {
    provider_config made{.name = "simulated"};
    made.tiers.fill({"model", {{"max_tokens", 100}}});
    made.batch = {.is_offered = true, .poll_seconds = 0.3};
    return made;
  }();
  return only;
}

call_result sim_provider::answer(const habits& treatment, const call_request& call) {
  const auto* model = std::get_if<model_request>(&call.what);
  if (model == nullptr) {
    return {.text = "sent"};
  }
  const std::string prompt = model->user.render({});
  const token_usage usage = bill_for(treatment, model->call, prompt);
  switch (fate_of(treatment, call, prompt)) {
    case fate::refused:
      return {.status = call_status::refused, .text = "no", .usage = usage};
    case fate::server_error:
      return {.status = call_status::failed, .text = http_error(500).text};
    default:
      if (model->call.rows > 1) {
        return answer_pack(treatment, call);
      }
      return {.text = model->call.is_judge() ? R"({"choice": 1})"
                                             : fmt::format("{:010x}", checksum(prompt) >> 24) +
                                                   std::string(treatment.padding, '.'),
              .model = "model",
              .usage = usage};
  }
}

std::optional<call_result> sim_provider::attempt(std::uint64_t run, std::string_view group,
                                                 const call_request& call) {
  auto& [treatment, record, batches] = accounts.at(run);
  ++record.attempts[call.state];
  if (const auto* tool = std::get_if<tool_request>(&call.what)) {
    ++record.effects[to_json(tool->call.input)];
    return answer(treatment, call);
  }
  const std::string prompt = std::get<model_request>(call.what).user.render({});
  const fate due = fate_of(treatment, call, prompt);
  if (due == fate::kills_its_node) {
    ++record.nodes_killed;
    return std::nullopt;
  }
  ++record.tries.try_emplace(prompt, world_.now(), 0).first->second.second;
  if (is_down()) {
    return fail_in_outage(record, call, prompt);
  }
  if (due == fate::server_error) {
    return http_error(500);
  }
  const auto befalls = [&, &mishaps = record.mishaps](double chance) {
    return world_.chance(chance) && ++mishaps[prompt] <= most_mishaps_of_a_prompt;
  };
  if (befalls(world_.trouble.failed_attempt)) {
    return http_error(world_.chance(0.5) ? 500 : 429);
  }
  call_result reply = answer(treatment, call);
  const bool is_lost = befalls(world_.trouble.lost_reply);
  if (!is_lost || world_.chance(0.8)) {
    charge(record, treatment, prompt, reply);
  }
  if (is_lost) {
    ++record.lost_replies;
    return call_result{
        .status = call_status::transient, .text = "connection lost", .delivered = delivery::unknown};
  }
  record.told += reply.usage.total();
  if (reply.status == call_status::ok && !is_probe(call)) {
    count_replies(record.replies, call);
    if (group.find('~') != std::string_view::npos) {
      record.fold_parts.insert(prompt);
    }
  }
  return reply;
}

call_result sim_provider::answer_line(std::uint64_t run, const model_call& call) {
  auto& [treatment, record, batches] = accounts.at(run);
  const call_request request = request_behind(call);
  const std::string prompt = prompt_of(request);
  if (fate_of(treatment, request, prompt) == fate::server_error ||
      world_.chance(world_.trouble.failed_attempt)) {
    return http_error(500);
  }
  call_result reply = answer(treatment, request);
  charge(record, treatment, prompt, reply);
  record.told += reply.usage.total();
  if (reply.status == call_status::ok) {
    count_replies(record.replies, request);
    count_replies(record.lines, request);
    if (request.state == "other") {
      record.fold_parts.insert(prompt);
    }
  }
  return reply;
}

/// An outage that ended just after a row's last try would look like that row's own fault. So it does not.
call_result sim_provider::fail_in_outage(books& record, const call_request& call, const std::string& prompt) {
  const auto& [first, count] = record.tries.at(prompt);
  const bool may_be_last =
      outage_status_ == 429 ? world_.now() + 1s >= first + patience : count > default_retries;
  if (may_be_last && !is_probe(call) && outage_length() < 10 * patience) {
    down_until_ = std::max<instant>(down_until_, world_.now() + 1500ms);
  }
  return http_error(outage_status_);
}

void sim_provider::go_down(int status, instant until) {
  world_.tell("the provider gives {} until {:.3f}", status, to_seconds(until));
  outage_status_ = status;
  down_since_ = world_.now();
  down_until_ = until;
}

bool sim_provider::is_down() const {
  return world_.now() < down_until_;
}

}  // namespace mkfan::simulation
