name: macOS and Windows

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
        # The demo is one whole loop on real OpenCode. The others need no host.
        script: [demo, "test:unit", "test:scenarios"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci --no-audit --no-fund
      - run: npm run "$SCRIPT"
        env:
          SCRIPT: ${{ matrix.script }}

  sandbox:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci --no-audit --no-fund
      - name: What the real sandbox shows, hides and stops
        run: npx vitest run test/runners/sandbox.test.ts
      - name: A backlog in the sandbox, on each real agent
        if: ${{ !cancelled() }}
        run: npx vitest run test/hosts/contract/{claude,codex,opencode}.test.ts -t "in a sandbox"
      - name: What the sandbox refused
        if: failure()
        run: log show --last 20m --style compact --predicate 'sender == "Sandbox"' | tail -n 300
