version: 1
default: ask
principals:
  coder: {token_env: CODER_TOKEN, roles: [agent]}
servers:
  files: {command: [mcp-server-filesystem, ./work], trust_annotations: true}
rules:
  - name: no-dotfiles
    tools: [write_file, edit_file]
    when: args.path.split("/").exists(part, part == ".env")
    then: deny
    reason: secrets stay as they are
