# Refunds through a payments API that takes forms, in the shape of Stripe's. See README.md.
tools:
  refund:
    schema: {type: object, required: [payment, cents], properties: {payment: {type: string}, cents: {type: integer, minimum: 1}}}
    requires: key
    http:
      url: &refunds ${PAYMENTS_URL}/v1/refunds
      headers: &auth {Authorization: "Bearer ${PAYMENTS_KEY}"}
      request:
        form: {payment_intent: args.payment, amount: int(args.cents), metadata: {writ: transaction.id}}
    lookup:
      http: {url: *refunds, headers: *auth}
      arguments: {payment_intent: args.payment, limit: 100}
      found: body.data.exists(r, r.metadata.?writ.orValue("") == transaction.id)
      absent: "!body.has_more && body.data.all(r, r.metadata.?writ.orValue('') != transaction.id)"
      result: body.data.filter(r, r.metadata.?writ.orValue("") == transaction.id)[0]
budgets:
  daily: {amount: args.cents, limit: 500000, per: global, window: 1d}
rules:
  - {name: small, when: args.cents <= 10000, then: allow}
tests:
  - {name: a larger refund asks, tool: refund, arguments: {payment: pi_1, cents: 10001}, expect: ask}
