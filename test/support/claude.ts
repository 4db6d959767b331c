import { join } from "node:path";
import { scratchEnv } from "./opencode.ts";
import { program } from "./programs.ts";

/** A scratch home whose Claude Code talks to the scripted model and does not retry. Prices are its default model's. */
export function claudeEnv(modelUrl: string): Record<string, string> {
  const env = scratchEnv([join(program("claude"), ".bin")]);
  return {
    ...env,
    CLAUDE_CONFIG_DIR: join(env.HOME, ".claude"),
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: "none",
    CLAUDE_CODE_MAX_RETRIES: "0",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1",
  };
}
