# Codex waits for a server that an invoked skill depends on. Any other it leaves out of a turn after one second.
dependencies:
  tools:
    - type: "mcp"
      value: "ralph"
