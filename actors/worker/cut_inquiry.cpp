#include "actors/worker/cut_inquiry.hpp"

#include <fmt/format.h>

#include "runtime/interpreter/probe.hpp"

namespace mkfan::working {
namespace {

using finding = cut_watch::finding;

prompt_count count_of(const doubt& doubted) {
  return {doubted.prompt_bytes, doubted.reply.usage.input};
}

call_result cut_prompt(const call_result& billed, std::int64_t tokens_read) {
  return {.status = call_status::failed,
          .text = fmt::format("the server read only {} tokens of the prompt", tokens_read),
          .too_long = true,
          .prompt_cut = true,
          .model = billed.model,
          .usage = billed.usage};
}

}  // namespace

call_result cut_inquiry::vet(const model_request& asked, call_result result) {
  if (asked.probes) {
    return read_probe(asked, std::move(result));
  }
  // The tokens of a picture have no relation to the prompt's length.
  const finding found = result.status == call_status::ok && asked.call.pictures.empty()
                            ? watch.observe({prompt_bytes(asked), result.usage.input})
                            : finding::whole;
  result.doubted = found == finding::doubtful;
  return found == finding::cut ? cut_prompt(result, result.usage.input) : std::move(result);
}

call_result cut_inquiry::read_probe(const model_request& probe, call_result result) {
  if (result.usage.input == 0 && !result.too_long) {
    return result;
  }
  const prompt_count doubted = count_of(*probe.probes);
  return watch.probed(doubted, {prompt_bytes(probe), result.usage.input}) == finding::cut
             ? cut_prompt(result, doubted.tokens)
             : call_result{.model = result.model, .usage = result.usage};
}

std::optional<call_result> cut_inquiry::known_result(const model_request& probe) const {
  const prompt_count doubted = count_of(*probe.probes);
  const finding known = watch.classify(doubted);
  if (known == finding::doubtful) {
    return std::nullopt;
  }
  const call_result unsent{.model = probe.probes->reply.model};
  return known == finding::cut ? cut_prompt(unsent, doubted.tokens) : unsent;
}

bool cut_inquiry::is_cut(std::int64_t tokens) const {
  return watch.classify({.tokens = tokens}) == finding::cut;
}

}  // namespace mkfan::working
