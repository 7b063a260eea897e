#include "workers/providers/reasoning_tags.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "base/text.hpp"

namespace mkfan {
namespace {

/// In lower case, and matched in any case.
struct tag_pair {
  std::string_view open;
  std::string_view close;

  [[nodiscard]] bool occurs_in(std::string_view text) const {
    return text.find(open) != std::string::npos || text.find(close) != std::string::npos;
  }
};

constexpr tag_pair around_reasoning[] = {
    {"<think>", "</think>"},  // DeepSeek, Qwen, GLM and most others
    {"<thinking>", "</thinking>"},
    {"<reasoning>", "</reasoning>"},
    {"<thought>", "</thought>"},                     // EXAONE, Gemini
    {"[think]", "[/think]"},                         // Mistral
    {"◁think▷", "◁/think▷"},                         // Kimi
    {"<seed:think>", "</seed:think>"},               // Seed
    {"<mm:think>", "</mm:think>"},                   // MiniMax
    {"<longcat_think>", "</longcat_think>"},         // LongCat
    {"<|start_thinking|>", "<|end_thinking|>"},      // Cohere
    {"<|begin_of_thought|>", "<|end_of_thought|>"},  // OpenThinker
    {"<|inner_prefix|>", "<|inner_suffix|>"},        // Apertus
    {"<|channel>", "<channel|>"},                    // Gemma
    // The harmony format of gpt-oss: whole, from its first channel, and with its special tokens removed.
    {"<|start|>assistant<|channel|>analysis", "<|channel|>final"},
    {"<|channel|>analysis", "<|channel|>final"},
    {"assistantanalysis", "assistantfinal"}};

/// What some of those models put around the answer that follows.
constexpr tag_pair around_answer[] = {{"<answer>", "</answer>"},
                                      {"<response>", "</response>"},
                                      {"<|start_response|>", "<|end_response|>"},
                                      {"<|start_text|>", "<|end_text|>"},
                                      {"<|begin_of_solution|>", "<|end_of_solution|>"},
                                      {"<|message|>", "<|return|>"},
                                      {"<|constrain|>json<|message|>", "<|return|>"}};

std::vector<tag_pair> found_in(std::string_view text, std::span<const tag_pair> known) {
  std::vector<tag_pair> found;
  std::ranges::copy_if(known, std::back_inserter(found), [&](tag_pair tags) { return tags.occurs_in(text); });
  return found;
}

/// Takes a block off the head of `rest`, and gives what it held. A chat template often writes the
/// opening tag itself, so that the reply has only the closing one.
std::optional<std::string_view> take_block(std::string_view& rest, tag_pair tags) {
  const bool opened = rest.starts_with(tags.open);
  const std::string_view inside = rest.substr(opened ? tags.open.size() : 0);
  const std::size_t end = inside.find(tags.close);
  const std::string_view block = inside.substr(0, end);
  if (!opened && (end == std::string::npos || block.find(tags.open) != std::string::npos)) {
    return std::nullopt;  // An answer that speaks of the tags.
  }
  rest = trim_start(inside.substr(end == std::string::npos ? inside.size() : end + tags.close.size()));
  return trim(block);
}

/// Servers drop a closing tag that is also the model's last token.
std::string_view unwrapped(std::string_view answer, tag_pair tags) {
  if (!answer.starts_with(tags.open)) {
    return answer;
  }
  const std::string_view inside = trim(answer.substr(tags.open.size()));
  const std::size_t end = inside.find(tags.close);
  return end == std::string::npos || end + tags.close.size() == inside.size() ? trim(inside.substr(0, end))
                                                                              : answer;
}

}  // namespace

void separate_reasoning(call_result& reply, const model_call& call) {
  const std::string lower = ascii_lower(reply.text);
  std::vector<tag_pair> blocks = found_in(lower, around_reasoning);
  if (blocks.empty()) {
    return;
  }
  std::vector<tag_pair> wrappers = found_in(lower, around_answer);
  const std::string prompt = ascii_lower(call.system + '\n' + call.user);
  const auto is_the_users = [&](tag_pair tags) { return tags.occurs_in(prompt); };
  std::erase_if(blocks, is_the_users);
  std::erase_if(wrappers, is_the_users);

  const auto as_written = [&](std::string_view part) {
    return part.empty() ? part : std::string_view{reply.text}.substr(part.data() - lower.data(), part.size());
  };
  std::string_view rest = trim_start(lower);
  const std::size_t whole = rest.size();
  for (std::size_t before = std::string::npos; rest.size() != before;) {
    before = rest.size();
    for (const tag_pair tags : blocks) {
      while (const std::optional<std::string_view> block = take_block(rest, tags)) {
        reply.reasoning += reply.reasoning.empty() || block->empty() ? "" : "\n";
        reply.reasoning += as_written(*block);
      }
    }
    for (const tag_pair tags : wrappers) {
      rest = rest.size() == whole ? rest : unwrapped(rest, tags);
    }
  }
  if (rest.size() != whole) {
    reply.text = std::string{as_written(rest)};
  }
}

}  // namespace mkfan
