# Refunds under budgets, narrowed for juniors and parked at the weekend. See ../policy.md.
version: 1

principals:
  junior-bot: {token_env: JUNIOR_TOKEN, roles: [agent], attrs: {tier: junior}}
  senior-bot: {token_env: SENIOR_TOKEN, roles: [agent], attrs: {tier: senior}}

tools:
  refund:
    http: {url: "http://127.0.0.1:9000/refunds"}
    key: args.order_id
    on_approve: redeem
    may_shrink: [amount]
    schema:
      type: object
      required: [order_id, customer, amount]
      properties: {amount: {type: number, exclusiveMinimum: 0}}

budgets:
  daily: {tools: [refund], amount: args.amount, limit: 1000.00, window: 1d}
  each-customer: {tools: [refund], amount: args.amount, limit: 800.00, per: args.customer, window: 30d}
  runaway: {limit: 200, per: session}

rules:
  - {name: small, tools: [refund], when: args.amount <= 100, then: allow}
  - name: junior-cap
    tools: [refund]
    when: principal.attrs.tier == "junior"
    narrow: {amount: 100.00}
  - name: weekdays
    tools: [refund]
    when: now.getDayOfWeek("UTC") in [0, 6]
    then: defer
    reason: refunds go out from Monday to Friday

tests:
  - name: a junior's refund is narrowed, and then small
    tool: refund
    principal: junior-bot
    arguments: {order_id: A-1, customer: c-7, amount: 250}
    now: 2026-03-02T10:00:00Z
    expect: allow
    rules: [small]
    granted: {amount: 100}
  - name: a senior's asks as it is
    tool: refund
    principal: senior-bot
    arguments: {order_id: A-1, customer: c-7, amount: 250}
    now: 2026-03-02T10:00:00Z
    expect: ask
    granted: {}
  - name: Sunday waits
    tool: refund
    principal: senior-bot
    arguments: {order_id: A-1, customer: c-7, amount: 20}
    now: 2026-03-01T10:00:00Z
    expect: defer
  - name: the schema comes first
    tool: refund
    principal: senior-bot
    arguments: {order_id: A-1, customer: c-7, amount: -5}
    expect: deny
    rules: []
