# Customer data: ask once a session, and ask more people for an export. See ../policy.md.
version: 1
default: allow

principals:
  assistant: {token_env: ASSISTANT_TOKEN, roles: [agent]}
  privacy-1: {token_env: PRIVACY1_TOKEN, roles: [privacy]}
  privacy-2: {token_env: PRIVACY2_TOKEN, roles: [privacy]}

tools:
  crm_read: {effect: read_only, http: {url: "http://127.0.0.1:9000/customers", method: GET}}
  crm_export: {http: {url: "http://127.0.0.1:9000/exports"}}

labels:
  crm: {values: [closed, open], initial: closed}

rules:
  - name: first-look
    tools: [crm_*]
    when: labels.crm == "closed"
    then: ask
    reason: this session has not seen customer data before
    set_labels: {crm: open}
  - name: export
    tools: [crm_export]
    then: ask
    approvers: [privacy]
    quorum: 2
    expires: 4h

tests:
  - {name: the first read asks, tool: crm_read, principal: assistant, expect: ask, set_labels: {crm: open}}
  - {name: later reads run, tool: crm_read, labels: {crm: open}, expect: allow}
  - {name: two rules make one ask, tool: crm_export, expect: ask, rules: [first-look, export]}
  - {name: an export always asks, tool: crm_export, labels: {crm: open}, expect: ask, rules: [export]}
