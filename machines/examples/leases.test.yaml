scenarios:
  - name: a lease gives its fields
    input:
      leases: [{path: shop.pdf, text: The rent is 900 a month.}]
    llm:
      produce:
        The rent is 900: '{"tenant": null, "monthly_rent": 900, "notice_months": null}'
    expect:
      status: done
      result: [{tenant: null, monthly_rent: 900, notice_months: null}]
