version: 1
tools:
  refund:
    http: {url: "PAYMENTS_URL/refunds"}
    key: args.order_id
    schema: {type: object, required: [order_id, amount]}
rules:
  - {name: small-refund, tools: [refund], when: args.amount <= 100, then: allow}
  - {name: big-refund, tools: [refund], when: args.amount > 100, then: ask, reason: over 100}
  - {name: huge-refund, tools: [refund], when: args.amount > 5000, then: deny, reason: over 5000}
