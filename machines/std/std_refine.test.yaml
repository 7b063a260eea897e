scenarios:
  - name: a good draft is kept
    input: {task: Name the release., criteria: One word.}
    llm: {produce: [Juniper], judge: [0]}
    expect: {status: done, result: Juniper, trace: [{policy: ok}]}
  - name: the rewrite sees the earlier draft
    input: {task: Name the release., criteria: One word.}
    llm:
      produce: {"Big Juniper": Juniper, "Name the release": Big Juniper}
      judge: [1, 0]
    expect: {status: done, result: Juniper, trace: [{policy: repair}, {policy: ok}]}
  - name: a third draft that falls short is flagged
    input: {task: Name the release., criteria: One word.}
    llm: {produce: [first try, second try, third try, "Unresolved: two words\nthird try"], judge: [1]}
    expect:
      status: done
      result: "Unresolved: two words\nthird try"
      trace: [{policy: repair}, {policy: repair}, {policy: escalate}, {state: flag}]
