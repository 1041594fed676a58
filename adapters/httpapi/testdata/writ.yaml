version: 1
default: allow
# A principal's token is its name.
principals:
  bot: {token_env: bot, roles: [agent]}
  rival: {token_env: rival, roles: [agent]}
  lead: {token_env: lead, roles: [agent, approver]}
  ann: {token_env: ann, roles: [approver]}
  tess: {token_env: tess, roles: [finance]}
  olga: {token_env: olga, roles: [operator]}
  audrey: {token_env: audrey, roles: [auditor]}
# The rig's fake tool takes these calls; nothing is started.
tools:
  pay:
    command: [pay]
    version: "2"
    description: Pays.
    timeout: 10s
    schema: {type: object, required: [amount]}
  look: {command: [look], effect: read_only}
rules:
  - {name: large, tools: [pay], when: args.amount == 500, then: ask, expires: 1m, reason: it is large}
  - {name: costly, tools: [pay], when: args.amount == 900, then: ask, quorum: 2, approvers: [finance, approver]}
  - {name: huge, tools: [pay], when: args.amount == 5000, then: deny, reason: it is huge}
