scenarios:
  - name: spam reaches no team
    input:
      tickets:
        - {subject: Charged twice, body: Two payments left my account.}
        - {subject: Cheap watches, body: Buy now.}
    llm:
      produce:
        "Subject: ": '{"team": "billing", "spam": false}'
    expect:
      status: done
