version: 1
default: allow
principals:
  coder: {token_env: CODER_TOKEN, roles: [agent]}
tools:
  pay: {command: [tee, -a, effects]}
  stall: {command: [sh, -c, "touch started; until [ -e released ]; do sleep 0.05; done"], timeout: 5s}
rules:
  - {name: large, tools: [pay], when: args.amount > 100, then: ask}
