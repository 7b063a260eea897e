#include "runtime/schema/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/hash.hpp"
#include "base/limits.hpp"
#include "runtime/schema/ecma_regex.hpp"

namespace mkfan::schema {
namespace {

using shared_code = std::shared_ptr<const pcre2_code>;

template <class T>
std::unique_ptr<T, void (*)(T*)> owned(T* made, void (*release)(T*)) {
  if (made == nullptr) {
    throw std::bad_alloc{};
  }
  return {made, release};
}

PCRE2_SPTR units_of(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

/// Matches from the start of a text only. A possessive repeat would do work that the limit does not count.
tl::expected<shared_code, std::string> compile_anchored(const std::string& text) {
  constexpr std::uint32_t options =
      PCRE2_UTF | PCRE2_ANCHORED | PCRE2_DOLLAR_ENDONLY | PCRE2_MATCH_UNSET_BACKREF | PCRE2_NO_AUTO_POSSESS;
  const auto context = owned(pcre2_compile_context_create(nullptr), pcre2_compile_context_free);
  pcre2_set_compile_extra_options(context.get(), PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
  int error = 0;
  PCRE2_SIZE offset = 0;
  if (pcre2_code* code =
          pcre2_compile(units_of(text), text.size(), options, &error, &offset, context.get())) {
    return shared_code{code, pcre2_code_free};
  }
  std::array<char, 256> message{};
  pcre2_get_error_message(error, reinterpret_cast<PCRE2_UCHAR*>(message.data()), message.size());
  return tl::unexpected{std::string{message.data()}};
}

int backtrack(const pcre2_code* code, std::string_view text, std::uint32_t options = 0) {
  constexpr std::uint32_t most_kibibytes = 64U << 10U;
  const auto data = owned(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const auto context = owned(pcre2_match_context_create(nullptr), pcre2_match_context_free);
  pcre2_set_match_limit(context.get(), limits::pattern_steps + limits::pattern_steps_per_byte * text.size());
  pcre2_set_heap_limit(context.get(), most_kibibytes);
  return pcre2_match(code, units_of(text), text.size(), 0, options, data.get(), context.get());
}

/// One pass, which follows every way of matching at once. A character costs the square of their number,
/// so a longer text gets room for fewer.
int run_automaton(const pcre2_code* code, std::string_view text) {
  constexpr double most_work = 4e9;
  constexpr std::size_t ints_per_state = 6;
  const double states = std::clamp(std::sqrt(most_work / static_cast<double>(text.size() + 1)), 32.0, 4096.0);
  std::vector<int> room(ints_per_state * static_cast<std::size_t>(states));
  const auto data = owned(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  return pcre2_dfa_match(code, units_of(text), text.size(), 0, PCRE2_DFA_SHORTEST, data.get(), nullptr,
                         room.data(), room.size());
}

}  // namespace

tl::expected<pattern, std::string> pattern::compile(std::string_view source) {
  return translate_regex(source).and_then([&](const pcre_source& translated) {
    // PCRE2's own search would start the count of steps anew at each character.
    return compile_anchored("(?s:.)*?(?:" + translated.text + ")").map([&](shared_code code) {
      pattern made;
      made.source_ = source;
      made.code_ = std::move(code);
      made.is_regular_ = translated.is_regular;
      return made;
    });
  });
}

std::optional<bool> pattern::search(std::string_view text) const {
  const auto is_answer = [](int outcome) { return outcome >= 0 || outcome == PCRE2_ERROR_NOMATCH; };
  int outcome = backtrack(code_.get(), text);
  if (!is_answer(outcome) && is_regular_) {  // Such as `^(\w+ ?)+$`, on a sentence that ends in a full stop.
    outcome = run_automaton(code_.get(), text);
  }
  return is_answer(outcome) ? std::optional{outcome >= 0} : std::nullopt;
}

std::optional<std::string> pattern::example(std::size_t least_length) const {
  constexpr std::size_t most_length = 128;
  constexpr std::string_view alphabet =
      R"(abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ !"#$%&'()*+,-./:;<=>?@[\]^_`{|}~)";
  const shared_code code = compile_anchored(translate_regex(source_)->text).value_or(nullptr);
  for (std::string text; code != nullptr && text.size() < most_length;) {
    std::string viable;
    for (const char next : alphabet) {
      const int outcome = backtrack(code.get(), text + next, PCRE2_PARTIAL_SOFT);
      if (outcome >= 0 && text.size() + 1 >= least_length) {
        return text + next;
      }
      if (outcome >= 0 || outcome == PCRE2_ERROR_PARTIAL) {
        viable += next;
      } else if (outcome != PCRE2_ERROR_NOMATCH) {
        return std::nullopt;
      }
    }
    if (viable.empty()) {
      break;
    }
    text += viable[checksum(text) % viable.size()];
  }
  return std::nullopt;
}

}  // namespace mkfan::schema
