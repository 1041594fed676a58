# Deployments run under a permit, and production also needs people or a grant. See ../policy.md.
# Tests judge the rules alone, so they pass with no permit or grant issued.
version: 1
default: allow

principals:
  release-bot: {token_env: RELEASE_TOKEN, roles: [agent]}
  lead-1: {token_env: LEAD1_TOKEN, roles: [release]}
  lead-2: {token_env: LEAD2_TOKEN, roles: [release]}

tools:
  deploy:
    http: {url: "http://127.0.0.1:9000/deployments"}
    requires: [permit]
    target: args.service + "/" + args.environment

rules:
  - name: production
    tools: [deploy]
    when: args.environment != "staging"
    then: ask
    approvers: [release]
    quorum: 2

tests:
  - {name: staging, tool: deploy, arguments: {service: shop, environment: staging}, expect: allow}
  - {name: production, tool: deploy, arguments: {service: shop, environment: production}, expect: ask}
