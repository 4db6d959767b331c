import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

/** The XDG rule: a variable counts only when it holds an absolute path. */
function xdg(variable: string, ...fallback: string[]): string {
  const value = process.env[variable];
  return value && isAbsolute(value) ? value : join(homedir(), ...fallback);
}

export const stateFolder = (): string => join(xdg("XDG_STATE_HOME", ".local", "state"), "ralphproof");
export const cacheFolder = (): string => join(xdg("XDG_CACHE_HOME", ".cache"), "ralphproof");
export const opencodeConfigFolder = (): string => join(xdg("XDG_CONFIG_HOME", ".config"), "opencode");
export const openClawFolder = (): string =>
  process.env.OPENCLAW_STATE_DIR || join(process.env.OPENCLAW_HOME || homedir(), ".openclaw");
export const codexFolder = (env = process.env): string => env.CODEX_HOME || join(env.HOME || homedir(), ".codex");
export const claudeFolder = (env = process.env): string =>
  env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), ".claude");
