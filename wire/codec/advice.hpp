#pragma once

#include "base/advice.hpp"
#include "wire/proto/journal.pb.h"

/// An Outcome, a Stop and an entry of a Tally each hold a hint: plain text in `hint`, or a code in `advice`.
namespace mkfan {

template <class Message>
void encode_hint(const advice& hint, Message& message) {
  if (hint.code.empty()) {
    message.set_hint(hint.text);
    return;
  }
  pb::Advice& coded = *message.mutable_advice();
  coded.set_code(hint.code);
  for (const advice::fact& each : hint.facts) {
    pb::Advice::Fact& fact = *coded.add_facts();
    fact.set_name(each.name);
    fact.set_text(each.text);
  }
}

template <class Message>
[[nodiscard]] advice decode_hint(const Message& message) {
  advice hint{message.hint()};
  hint.code = message.advice().code();
  for (const pb::Advice::Fact& each : message.advice().facts()) {
    hint.facts.emplace_back(each.name(), each.text());
  }
  return hint;
}

}  // namespace mkfan
