scenarios:
  - name: spam reaches no team
    input:
      tickets:
        - {subject: Charged twice, body: Two payments left my account.}
        - {subject: Cheap watches, body: Buy now.}
    llm:
      produce:
        Sum up the tickets: Billing has one double charge.
        Two payments: '{"team": "billing", "spam": false}'
        Buy now: '{"team": "other", "spam": true}'
    expect:
      status: done
      result: [Billing has one double charge.]
