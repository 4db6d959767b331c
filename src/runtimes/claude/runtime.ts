import { homedir } from "node:os";
import { join } from "node:path";
import { getClaudeFolder } from "../../adapters/disk/folders.ts";
import type { Runtime } from "../runtime.ts";

export const claude: Runtime = {
  title: "Claude Code",
  command: "claude",
  npmPackage: "@anthropic-ai/claude-code",
  /** The first version whose resumed session counts its cost on from the earlier turns', as the reader expects. */
  leastVersion: "2.1.277",
  reportsPrice: true,
  hasSandbox: false,
  hasAgents: false,
  hasServer: false,
  reportsTokens: true,
  hasReadOnlyMode: true,
  takesCommand: false,
  stateFolders: async () => [
    {
      variable: "CLAUDE_CONFIG_DIR",
      folder: getClaudeFolder(),
      logins: [".credentials.json"],
      linked: [
        "settings.json",
        "CLAUDE.md",
        "rules",
        "agents",
        "commands",
        "skills",
        "plugins",
        "output-styles",
        "hooks",
      ],
      settings: [join(getClaudeFolder(), "settings.json"), ".claude/settings.json", ".claude/settings.local.json"],
      keychain: {
        service: "Claude Code-credentials",
        variables: /^(CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+)|ANTHROPIC_(API_KEY|AUTH_TOKEN)|apiKeyHelper)$/,
        remedy: "Run `claude setup-token`, and put its token in CLAUDE_CODE_OAUTH_TOKEN",
      },
      copied: [[".claude.json", join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json")]],
    },
  ],
  open: async ({ launcher, run: { settings } }) =>
    (await import("./agent.ts")).createClaudeAgent({ ...settings, program: claude, launcher, checks: settings.verify }),
};
