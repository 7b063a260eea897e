case: rejected-branch-is-charged
description: "The tokens of a branch whose reply `parse` rejects count for its step, and against the cost budget."
machine:
  machine: subject
  entry: each
  budget: 9
  context: {rows: [good, bad]}
  states:
    each: {over: "{{rows}}", prompt: "{{item}}", parse: json, output: out, gates: [{when: otherwise, then: ok, to: last}]}
    last: {prompt: go, output: end, gates: [{when: otherwise, then: ok, to: END}]}
llm: {produce: {good: "1", bad: no data}, tokens: [7, 3]}
run: {cost_budget: 15}
expect:
  status: halt
  error: cost-exhausted
  trace: [{state: each, cost: {input_tokens: 14, output_tokens: 6}}]
