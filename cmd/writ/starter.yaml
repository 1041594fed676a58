version: 1

# The verdict on a call that no rule speaks of: allow, ask or deny.
# Read-only tools run unless it is deny.
default: ask

# Who may use `writ serve`. Each token is read from the variable that is named here.
# Commands that work on the store itself need none.
principals:
  agent: {token_env: AGENT_TOKEN, roles: [agent]}
  ops: {token_env: OPS_TOKEN, roles: [approver, operator, auditor]}

# MCP servers whose tools are governed.
# servers:
#   files:
#     command: [npx, -y, "@modelcontextprotocol/server-filesystem", /path/to/work]
#     trust_annotations: true

tools:
  refund:
    description: Refund an order. This example only echoes its arguments.
    command: [cat] # or http: {url: "https://payments.example/refunds"}
    key: args.order_id # one refund an order, however often it is sent
    retry_blocked: true # a refused order may be sent again, such as with a lower amount
    schema:
      type: object
      required: [order_id, amount]
      properties:
        order_id: {type: string}
        amount: {type: number, exclusiveMinimum: 0}

# Every rule that applies is evaluated. Deny beats ask, and ask beats allow.
rules:
  - {name: small-refund, tools: [refund], when: args.amount <= 100, then: allow}
  - {name: big-refund, tools: [refund], when: args.amount > 100, then: ask, reason: over 100}
  - {name: huge-refund, tools: [refund], when: args.amount > 5000, then: deny, reason: over 5000}
