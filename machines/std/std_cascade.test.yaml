scenarios:
  - name: a confident draft stays at the fast tier
    input: {task: "What is the capital of Peru?"}
    llm: {produce: [Lima], judge: [0]}
    expect: {status: done, result: Lima, trace: [{tier: fast}]}
  - name: doubt goes to the reasoning tier
    input: {task: "Is 7919 prime?"}
    llm: {produce: [UNSURE, It is.], judge: [none]}
    expect: {status: done, result: It is., trace: [{tier: fast}, {tier: reasoning}]}
  - name: under --hitl a person is asked before the reasoning tier is paid for
    input: {task: "Is 7919 prime?"}
    llm: {produce: [UNSURE], judge: [none]}
    run: {escalate_suspend: true}
    expect: {status: suspended, at: careful}
