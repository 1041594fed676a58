# A sale is checked against a portfolio that Writ reads for itself. See ../policy.md.
version: 1
default: allow

tools:
  sell: {http: {url: "http://127.0.0.1:9000/orders"}}
  quote: {effect: read_only, http: {url: "http://127.0.0.1:9000/quotes", method: GET}}

inputs:
  portfolio:
    http: {url: "http://127.0.0.1:9000/portfolio"}
    arguments: {account: args.account}
    tools: [sell]
    as_of: valued_at
    max_age: 5s

rules:
  - name: a-tenth-at-most
    tools: [sell]
    when: args.amount > decimal(inputs.portfolio.value) / 10
    then: deny

tests:
  - name: a tenth
    tool: sell
    arguments: {account: a-1, amount: 500}
    inputs: &portfolio {portfolio: {value: "5000.00", valued_at: "2026-03-02T10:00:00Z"}}
    now: 2026-03-02T10:00:02Z
    expect: allow
  - name: a cent more
    tool: sell
    arguments: {account: a-1, amount: 500.01}
    inputs: *portfolio
    now: 2026-03-02T10:00:02Z
    expect: deny
  - name: a stale value
    tool: sell
    arguments: {account: a-1, amount: 1}
    inputs: *portfolio
    now: 2026-03-02T10:00:06Z
    expect: deny
  - {name: no portfolio and no sale, tool: sell, arguments: {account: a-1, amount: 1}, expect: deny}
  - {name: a quote needs none, tool: quote, expect: allow}
