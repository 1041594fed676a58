# OPA takes part in each decision. Start it with: opa run --server --addr 127.0.0.1:8181 opa.rego
version: 1
default: allow

tools:
  refund: {http: {url: "http://127.0.0.1:9000/refunds"}}

inputs:
  opa:
    http: {url: "http://127.0.0.1:8181/v1/data/writ/allow", method: POST}

rules:
  - {name: opa, when: "!inputs.opa.result", then: deny, reason: OPA does not allow it}

tests:
  - {name: OPA allows, tool: refund, inputs: {opa: {result: true}}, expect: allow}
  - {name: OPA refuses, tool: refund, inputs: {opa: {result: false}}, expect: deny}
  - {name: OPA has no such rule, tool: refund, inputs: {opa: {}}, expect: deny}
  - {name: OPA is down, tool: refund, expect: deny}
