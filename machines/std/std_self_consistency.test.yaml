scenarios:
  - name: a majority is the answer
    input: {task: "How many legs has a spider?"}
    llm: {produce: ["8", "8", "6", "8", "8", "8"], judge: [none]}
    expect:
      status: done
      result: "8"
      trace: [{state: attempt, step: 5}, {state: vote, to: END}]
  - name: a split vote is flagged
    input: {task: "Which colour is best?"}
    llm:
      produce: {"Solve this": blue, "Count the votes": NO MAJORITY, disagree: "No majority: blue, narrowly."}
      judge: [0]
    expect: {status: done, result: "No majority: blue, narrowly."}
  - name: under --hitl a person is told of a split vote
    input: {task: "Which colour is best?"}
    llm: {produce: {"Solve this": blue, "Count the votes": NO MAJORITY}, judge: [0]}
    run: {escalate_suspend: true}
    expect: {status: suspended, at: flag}
