import { homedir } from "node:os";
import { join } from "node:path";
import { getCodexFolder } from "../../adapters/disk/folders.ts";
import type { Runtime } from "../runtime.ts";

export const codex: Runtime = {
  title: "Codex",
  command: "codex",
  npmPackage: "@openai/codex",
  /** The first version with `--approve-for-me`. */
  leastVersion: "0.147.0",
  reportsPrice: false,
  hasSandbox: true,
  hasAgents: false,
  hasServer: false,
  reportsTokens: true,
  hasReadOnlyMode: true,
  takesCommand: false,
  logFields: { session: "codexSessionId", sessionFile: "codexSessionFile" },
  stateFolders: async () => [
    {
      variable: "CODEX_HOME",
      folder: getCodexFolder(),
      logins: ["auth.json"],
      copied: ["config.toml"],
      linked: ["AGENTS.md", "AGENTS.override.md", "rules", "prompts", "hooks.json"],
      alsoReads: [join(homedir(), ".agents/skills")],
      settings: [join(getCodexFolder(), "config.toml"), join(getCodexFolder(), "hooks.json")],
      keychain: {
        service: "Codex Auth",
        variables: /^(CODEX_API_KEY|env_key)$/,
        remedy: 'Set cli_auth_credentials_store = "file" in its config.toml, and run `codex login`',
      },
    },
  ],
  open: async ({ launcher, readOnlyLauncher, run: { settings } }) =>
    (await import("./agent.ts")).createCodexAgent({ ...settings, program: codex, launcher, readOnlyLauncher }),
};
