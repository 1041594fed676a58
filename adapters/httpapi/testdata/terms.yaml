version: 1
default: allow
principals:
  bot: {token_env: bot, roles: [agent]}
  rival: {token_env: rival, roles: [agent]}
  ann: {token_env: ann, roles: [approver]}
  tess: {token_env: tess, roles: [approver, finance]}
  olga: {token_env: olga, roles: [operator]}
tools:
  tip: {command: [tip]}
  pay: {command: [pay], may_shrink: [amount]}
  wire: {command: [wire], on_approve: redeem, may_shrink: [amount]}
  hold: {command: [hold]}
  deploy: {command: [deploy], requires: [permit]}
  drop: {command: [drop], requires: [permit, grant], target: args.table}
  peek: {command: [peek], effect: read_only, requires: [permit, grant]}
labels:
  paid: {}
  held: {}
budgets:
  tips: {tools: [tip], amount: args.amount, limit: 1000, per: global}
rules:
  - {name: cap, tools: [tip], narrow: {amount: "500"}}
  - {name: large, tools: [pay, wire], when: args.amount > 100, then: ask, reason: it is large, set_labels: {paid: large}}
  - {name: costly, tools: [pay], when: args.amount > 800, then: ask, quorum: 2}
  - {name: foreign, tools: [pay], when: has(args.iban), then: ask, approvers: [finance]}
  - {name: huge, tools: [pay], when: args.amount > 4000, then: deny}
  - {name: hold, tools: [hold], set_labels: {held: "yes"}}
  - {name: on-hold, tools: [tip, wire], when: labels.held == "yes", then: defer, reason: payments are on hold}
