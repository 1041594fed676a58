# An assistant that reads the web and sends mail. See ../policy.md.
version: 1
default: allow

tools:
  fetch: {effect: read_only, http: {url: "http://127.0.0.1:9000/fetch", method: GET}}
  send_mail: {http: {url: "http://127.0.0.1:9000/mail"}}
  write_file: {http: {url: "http://127.0.0.1:9000/files", method: PUT}}

labels:
  integrity: {values: [trusted, tainted], initial: trusted, monotonic: true}

rules:
  - name: web-taints
    phase: tool_result
    tools: [fetch]
    set_labels: {integrity: tainted}
  - name: no-mail-when-tainted
    tools: [send_*]
    when: labels.integrity == "tainted"
    then: deny
    reason: this session has read the web

  - name: no-keys-in-results
    phase: tool_result
    when: content.contains("PRIVATE KEY-----")
    then: deny
  - name: promise-of-money
    phase: response
    when: content.matches("(?i)\\brefund\\b")
    then: ask

  - name: known-hosts
    tools: [fetch]
    when: '!(host(args.url) in ["example.com", "docs.example.com"])'
    then: deny
  - name: stay-in-the-workspace
    tools: [write_file]
    when: '!inside(args.path, "/srv/work")'
    then: deny

tests:
  - {name: a clean session sends mail, tool: send_mail, expect: allow}
  - name: a tainted session does not
    tool: send_mail
    labels: {integrity: tainted}
    expect: deny
    rules: [no-mail-when-tainted]
  - name: a page taints
    phase: tool_result
    tool: fetch
    result: {title: Welcome}
    expect: allow
    set_labels: {integrity: tainted}

  - name: a withheld page does not
    phase: tool_result
    tool: fetch
    result: "-----BEGIN PRIVATE KEY-----"
    expect: deny
    set_labels: {}
  - {name: a refund is checked, phase: response, content: You will get a Refund., expect: ask}
  - {name: requests pass, phase: request, content: I want a refund., expect: allow}
  - {name: a known host, tool: fetch, arguments: {url: "https://Docs.Example.com:443/a"}, expect: allow}
  - {name: a host as a user name, tool: fetch, arguments: {url: "https://example.com@example.org/"}, expect: deny}
  - {name: a file in the workspace, tool: write_file, arguments: {path: /srv/work/a.txt}, expect: allow}
  - {name: a way out of it, tool: write_file, arguments: {path: /srv/work/../keys}, expect: deny}
