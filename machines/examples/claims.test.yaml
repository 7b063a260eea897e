scenarios:
  - name: each claim gets its own letter
    input:
      claims:
        - {claim: The mug came chipped., amount: 12, has_receipt: true}
        - {claim: The lamp came cracked., amount: 250, has_receipt: true}
    llm:
      produce:
        Sum up: A broken item.
        Record that: No answer.
        will be refunded: Refunded.
        not approved: Declined.
    expect: {status: done, result: [Refunded., Declined.]}
