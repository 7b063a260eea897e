case: rejected-reply-in-callee
description: "A caller pays for the reply that its callee's `parse` rejects."
machine:
  machine: subject
  entry: ask
  budget: 9
  states:
    ask: {call: inner, output: out, gates: [{when: otherwise, then: ok, to: END}]}
registry:
  inner:
    machine: inner
    entry: only
    budget: 9
    states:
      only: {prompt: go, parse: json, output: out, gates: [{when: otherwise, then: ok, to: END}]}
llm: {produce: [no data], tokens: [7, 3]}
expect:
  status: halt
  error_prefix: "call-failed: state-error: parse-json"
  trace: [{state: ask, policy: call-failed, cost: {input_tokens: 7, output_tokens: 3}}]
