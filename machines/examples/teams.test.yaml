scenarios:
  - name: spam reaches no team
    input:
      tickets:
        - {subject: Charged twice, body: Two payments left my account.}
        - {subject: Cheap watches, body: Buy now.}
    llm:
      produce:
        "Subject: Charged twice": '{"team": "billing", "spam": false}'
        "Subject: Cheap watches": '{"team": "other", "spam": true}'
        Sum up the tickets: Billing has one double charge.
    expect:
      status: done
      result: [Billing has one double charge.]
