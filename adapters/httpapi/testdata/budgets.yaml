version: 1
default: allow
principals:
  bot: {token_env: bot, roles: [agent]}
  rival: {token_env: rival, roles: [agent]}
  olga: {token_env: olga, roles: [operator]}
tools:
  pay: {command: [pay]}
  mail: {command: [mail]}
  credit: {command: [credit]}
budgets:
  daily: {tools: [pay], amount: args.amount, limit: "100.00", per: principal, window: 24h}
  ever: {tools: [pay], amount: args.amount, limit: "150.00", per: global}
  mails: {tools: [mail], limit: 2, per: session}
  customer: {tools: [credit], amount: args.amount, limit: 10, per: args.customer}
