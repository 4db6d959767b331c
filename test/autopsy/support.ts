import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, beforeEach, vi } from "vitest";
import { AUTOPSY_TOOLS } from "../../src/autopsy/tools.ts";
import { git, scratch, writeFiles } from "../support/files.ts";

/** Gives each test a home of its own, and so its own cache and git config. */
export function useScratchHome() {
  beforeEach(() => {
    const home = scratch();
    vi.stubEnv("HOME", home);
    vi.stubEnv("XDG_CACHE_HOME", join(home, "cache"));
    vi.stubEnv("XDG_CONFIG_HOME", join(home, "config"));
    vi.stubEnv("GIT_CONFIG_GLOBAL", join(home, ".gitconfig"));
    vi.stubEnv("no_proxy", "*");
  });
  afterEach(() => vi.unstubAllEnvs());
}

export const clonesFolder = () => join(process.env.XDG_CACHE_HOME!, "ralphproof/clones");
export const urlOf = (folder: string) => pathToFileURL(folder).href;

/** Calls autopsy_<name> and gives the reply as a host would send it. */
export async function call(name: string, args: object, directory = process.env.HOME!, signal?: AbortSignal) {
  const tool = AUTOPSY_TOOLS.find((candidate) => candidate.name === `autopsy_${name}`)!;
  return JSON.parse(JSON.stringify(await tool.run(args, { directory, signal })));
}

export function commit(repo: string, files: Record<string, string>, subject = "Change", ...flags: string[]) {
  writeFiles(repo, files);
  git(repo, "add", "-A", "--force");
  git(repo, "commit", "-q", "-m", subject, ...flags);
}

/** Put together here, so that no scanner finds a token in this repository. */
export const fakeToken = () => ["ghp", "a1B2c3".repeat(6)].join("_");

export function withLogin(url: string, login: string) {
  return url.replace("://", `://${login}@`);
}
