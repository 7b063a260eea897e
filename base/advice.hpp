#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mkfan {

/// What a user can do about a problem. Advice that reads the same in every front end is plain text. Advice
/// that names an option or a command is a code with its facts, and the front end words it.
struct advice {
  struct fact {
    fact(std::string fact_name, std::string content) : name{std::move(fact_name)}, text{std::move(content)} {}
    fact(std::string fact_name, std::integral auto number)
        : fact{std::move(fact_name), std::to_string(number)} {}

    std::string name;
    std::string text;

    friend bool operator==(const fact&, const fact&) = default;
  };

  advice() = default;
  advice(std::string plain) : text{std::move(plain)} {}
  advice(const char* plain) : text{plain} {}

  [[nodiscard]] bool empty() const { return text.empty() && code.empty(); }

  std::string text;  ///< Empty when there is a code.
  std::string code;
  std::vector<fact> facts;

  friend bool operator==(const advice&, const advice&) = default;
};

/// Journals keep codes and the names of facts, so neither ever changes. Write both as literals: a test finds
/// each call, and fails unless frontends/wording has words for it.
[[nodiscard]] advice advise(const char* code, std::vector<advice::fact> facts = {});

/// The text, or else `code name=fact ...`: for what no front end shows.
[[nodiscard]] std::string unworded(const advice& given);

/// How one front end puts advice into words.
struct advice_wording {
  std::string_view name = "none";
  std::string (*word_code)(const advice&) = unworded;

  [[nodiscard]] std::string operator()(const advice& given) const {
    return given.code.empty() ? given.text : word_code(given);
  }
};

}  // namespace mkfan
