case: parse-list-needs-array
description: "JSON that is no array halts a `parse: list` state, and the reply takes a step and its tokens."
machine:
  machine: subject
  entry: only
  budget: 9
  states:
    only: {prompt: go, parse: list, output: out, gates: [{when: otherwise, then: ok, to: END}]}
llm: {produce: ['{"n": 1}'], tokens: [7, 3]}
expect:
  status: halt
  error_prefix: "state-error: parse-list"
  at: only
  trace:
    - {state: only, step: 1, gate: null, policy: state-error, to: null, cost: {input_tokens: 7, output_tokens: 3}}
