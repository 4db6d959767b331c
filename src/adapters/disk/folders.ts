import { homedir } from "node:os";
import { basename, isAbsolute, join } from "node:path";

/** The XDG rule: a variable counts only when it holds an absolute path. */
function xdg(variable: string, ...fallback: string[]): string {
  const value = process.env[variable];
  return value && isAbsolute(value) ? value : join(homedir(), ...fallback);
}

const givenStateHome = (): string => xdg("XDG_STATE_HOME", ".local", "state");

/** OpenCode Desktop points XDG_STATE_HOME at its own data folder, where a shell would not look for our runs. */
export function stateHome(): string {
  const given = givenStateHome();
  const isDesktops = process.env.OPENCODE_CLIENT === "desktop" && basename(given).startsWith("ai.opencode.desktop");
  return isDesktops ? join(homedir(), ".local", "state") : given;
}

export const stateFolder = (): string => join(stateHome(), "ralphproof");
/** Where version 0.1.0 kept its state. Outside OpenCode Desktop this is `stateFolder`. */
export const formerStateFolder = (): string => join(givenStateHome(), "ralphproof");
export const cacheHome = (): string => xdg("XDG_CACHE_HOME", ".cache");
export const configHome = (): string => xdg("XDG_CONFIG_HOME", ".config");
export const dataHome = (): string => xdg("XDG_DATA_HOME", ".local", "share");
export const cacheFolder = (): string => join(cacheHome(), "ralphproof");
export const opencodeConfigFolder = (): string => join(configHome(), "opencode");
export const openClawFolder = (): string =>
  process.env.OPENCLAW_STATE_DIR || join(process.env.OPENCLAW_HOME || homedir(), ".openclaw");
export const codexFolder = (env = process.env): string => env.CODEX_HOME || join(env.HOME || homedir(), ".codex");
export const claudeFolder = (env = process.env): string =>
  env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), ".claude");
