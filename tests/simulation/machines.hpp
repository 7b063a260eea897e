#pragma once

#include <array>

namespace mkfan::simulation {

/// Each takes `rows`, a list of lists of words.
inline constexpr std::array top_machines{"map_only",       "two_stages", "map_then_fold", "nested",
                                         "through_a_call", "effects",    "people"};

inline constexpr std::array machine_sources{R"(
machine: map_only
entry: map
context: {rows: []}
states:
  map: {over: "{{rows}}", prompt: "Name {{item}}", output: names, gates: [{when: otherwise, then: ok, to: END}]}
)", R"(
machine: two_stages
entry: map
context: {rows: []}
states:
  map: {over: "{{rows}}", prompt: "Name {{item}}", output: names, gates: [{when: otherwise, then: ok, to: polish}]}
  polish: {over: "{{names}}", prompt: "Polish {{item}}", output: neat, gates: [{when: otherwise, then: ok, to: END}]}
)", R"(
machine: map_then_fold
entry: map
context: {rows: []}
states:
  map: {over: "{{rows}}", prompt: "Name {{item}}", output: names, gates: [{when: otherwise, then: ok, to: sum}]}
  sum: {prompt: "Sum up {{names}}", output: total, gates: [{when: otherwise, then: ok, to: END}]}
)",
                                            R"(
machine: nested
entry: map
context: {rows: []}
states:
  map:
    over: "{{rows}}"
    call: words
    input: {words: "{{item}}", row: "{{index}}"}
    output: all
    gates: [{when: otherwise, then: ok, to: END}]
)",
                                            R"(
machine: through_a_call
entry: hand_on
context: {rows: []}
states:
  hand_on: {call: nested, input: {rows: "{{rows}}"}, output: all, gates: [{when: otherwise, then: ok, to: vote}]}
  vote: {sample: 3, prompt: "Vote {{index}}", output: votes, gates: [{when: otherwise, then: ok, to: END}]}
)",
                                            R"(
machine: effects
entry: map
context: {rows: []}
states:
  map:
    over: "{{rows}}"
    call: draft_and_send
    input: {row: "{{index}}"}
    output: sent
    gates: [{when: otherwise, then: ok, to: END}]
)",
                                            R"(
machine: people
entry: map
context: {rows: []}
states:
  map:
    over: "{{rows}}"
    call: ask_twice
    input: {row: "{{index}}"}
    output: all
    gates: [{when: otherwise, then: ok, to: END}]
)",
                                            R"(
machine: ask_twice
entry: draft
budget: 5
context: {row: 0}
states:
  draft: {prompt: "Draft {{row}}", output: text, gates: [{when: otherwise, escalate: true, ask: "Good?", to: hand_on}]}
  hand_on:
    call: ask_again
    input: {first: "{{row}} {{human.reply}}"}
    output: second
    gates: [{when: otherwise, then: ok, to: END}]
)",
                                            R"(
machine: ask_again
entry: redo
budget: 5
context: {first: ""}
states:
  redo: {prompt: "Redo {{first}}", output: text, gates: [{when: otherwise, escalate: true, ask: "Now?", to: end}]}
  end: {prompt: "End {{first}} {{human.reply}}", output: text, gates: [{when: otherwise, then: ok, to: END}]}
)",
                                            R"(
machine: words
entry: each
context: {words: [], row: 0}
states:
  each: {over: "{{words}}", prompt: "Spell {{item}}", output: spelt, gates: [{when: otherwise, then: ok, to: join}]}
  join:
    prompt: "Join {{row}} {{spelt}}"
    output: joined
    gates: [{when: it reads well, then: ok, to: END}, {when: otherwise, then: ok, to: END}]
)",
                                            R"(
machine: draft_and_send
entry: draft
context: {row: 0}
states:
  draft: {prompt: "Draft {{row}}", output: text, gates: [{when: otherwise, then: ok, to: send}]}
  send: {tool: send_reply, input: {to: "{{row}}"}, output: sent, gates: [{when: otherwise, then: ok, to: END}]}
)"};

}  // namespace mkfan::simulation
