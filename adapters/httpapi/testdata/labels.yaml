version: 1
default: allow
principals:
  bot: {token_env: bot, roles: [agent]}
  rival: {token_env: rival, roles: [agent]}
  desk: {token_env: desk, roles: [agent], attended: true}
  ann: {token_env: ann, roles: [approver]}
  olga: {token_env: olga, roles: [operator]}
  audrey: {token_env: audrey, roles: [auditor]}
tools:
  fetch: {command: [fetch], effect: read_only}
  mail: {command: [mail]}
  unlock: {command: [unlock]}
  wash: {command: [wash]}
labels:
  integrity: {values: [trusted, tainted], initial: trusted, monotonic: true}
  vault: {}
  audit: {}
rules:
  - {name: web-taints, phase: tool_result, tools: [fetch], set_labels: {integrity: tainted}}
  - {name: no-secrets, phase: tool_result, tools: [fetch], when: has(result.secret), then: deny, reason: it has a secret}
  - {name: no-mail, tools: [mail], when: labels.integrity == "tainted", then: deny, reason: the session is tainted}
  - {name: wash, tools: [wash], set_labels: {integrity: trusted}}
  - {name: unlock, tools: [unlock], when: labels.vault == "", then: ask, expires: 1m, reason: the vault is shut, set_labels: {vault: open}}
  - {name: audit, tools: [unlock], when: labels.vault == "", then: ask, reason: it is audited, set_labels: {audit: due}}
  - {name: once, tools: [unlock], when: labels.vault == "open", then: deny, reason: it is open already}
  - {name: no-force, tools: [unlock], when: has(args.force), then: deny}
  - {name: pasted, phase: request, when: content.contains("pasted"), set_labels: {integrity: tainted}}
  - {name: rude, phase: request, when: content.contains("rude"), then: deny, reason: it is rude}
  - {name: promise, phase: response, when: content.contains("promise"), then: ask, set_labels: {audit: due}}
