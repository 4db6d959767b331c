// Installs ahead of time what the tests of hosts and runners would install on first use, while they hold a core idle.
import { findManagersPath } from "./ecosystems.ts";
import { program } from "./programs.ts";
import { runnersPath } from "./runners.ts";

runnersPath();
findManagersPath();
for (const name of [
  "opencode-2",
  "codex",
  "claude",
  "gemini",
  "qwen",
  "copilot",
  "claude-acp",
  "codex-acp",
  "node-24",
  "bun",
  "turbo",
  "vitest-2",
])
  program(name);
