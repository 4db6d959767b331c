import { homedir } from "node:os";
import { basename, isAbsolute, join } from "node:path";

/** The XDG rule: a variable counts only when it holds an absolute path. */
function resolveXdgFolder(variable: string, ...fallback: string[]): string {
  const value = process.env[variable];
  return value && isAbsolute(value) ? value : join(homedir(), ...fallback);
}

const getGivenStateHome = (): string => resolveXdgFolder("XDG_STATE_HOME", ".local", "state");

/** OpenCode Desktop points XDG_STATE_HOME at its own data folder, where a shell would not look for our runs. */
export function getStateHome(): string {
  const given = getGivenStateHome();
  const isDesktops = process.env.OPENCODE_CLIENT === "desktop" && basename(given).startsWith("ai.opencode.desktop");
  return isDesktops ? join(homedir(), ".local", "state") : given;
}

export const getStateFolder = (): string => join(getStateHome(), "ralphproof");
/** Where version 0.1.0 kept its state. Outside OpenCode Desktop this is the usual state folder. */
export const getFormerStateFolder = (): string => join(getGivenStateHome(), "ralphproof");
export const getCacheHome = (): string => resolveXdgFolder("XDG_CACHE_HOME", ".cache");
export const getConfigHome = (): string => resolveXdgFolder("XDG_CONFIG_HOME", ".config");
export const getDataHome = (): string => resolveXdgFolder("XDG_DATA_HOME", ".local", "share");
export const getCacheFolder = (): string => join(getCacheHome(), "ralphproof");
export const getOpenCodeConfigFolder = (): string => join(getConfigHome(), "opencode");
export const getOpenClawFolder = (): string =>
  process.env.OPENCLAW_STATE_DIR || join(process.env.OPENCLAW_HOME || homedir(), ".openclaw");
export const getCargoFolder = (env = process.env): string => env.CARGO_HOME || join(homedir(), ".cargo");
export const getGradleFolder = (env = process.env): string => env.GRADLE_USER_HOME || join(homedir(), ".gradle");
export const getCodexFolder = (env = process.env): string => env.CODEX_HOME || join(env.HOME || homedir(), ".codex");
export const getClaudeFolder = (env = process.env): string =>
  env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), ".claude");
