// What programs need on macOS, where a sandbox cannot have a /tmp of its own, or another sandbox inside it.
import { isAbsolute, join } from "node:path";
import { InputError } from "../../lib/errors.ts";
import { quoteForShell } from "../../lib/shell-line.ts";
import { readText, replaceFile } from "../disk/files.ts";
import { toRealPath } from "../disk/paths.ts";
import { findProgram } from "../process/find-program.ts";
import type { Launcher } from "../process/launcher.ts";
import type { StateFolder } from "./own-folders.ts";

/** Empty if the program fails. */
async function ask(launcher: Launcher, program: string, ...args: string[]): Promise<string> {
  const result = await launcher.run(program, args, { cwd: "/", timeoutMs: 30_000 }).catch(() => undefined);
  return result?.code === 0 ? result.stdout.toString("utf8").trim() : "";
}

/**
 * `mktemp`, Java and Apple's tools ignore TMPDIR. They use the user's temporary and cache folders, or the subfolder
 * that a variable names.
 */
export async function findUserFolders(name: string, launcher: Launcher): Promise<string[]> {
  const keys = ["DARWIN_USER_TEMP_DIR", "DARWIN_USER_CACHE_DIR"];
  const folders = await Promise.all(keys.map((key) => ask(launcher, "getconf", key)));
  return folders.filter((folder) => folder.startsWith("/")).map((folder) => join(toRealPath(folder), name));
}

export const listMacVariables = (temp: string, name: string): Record<string, string> => ({
  DIRHELPER_USER_DIR_SUFFIX: name,
  // Claude Code and zsh would use /tmp.
  CLAUDE_CODE_TMPDIR: temp,
  TMPPREFIX: join(temp, "zsh"),
  // Codex and Cargo would ask the Keychain's service for the trusted certificates.
  SSL_CERT_FILE: process.env.SSL_CERT_FILE || "/etc/ssl/cert.pem",
  CARGO_NET_GIT_FETCH_WITH_CLI: "true",
});

/** Puts a `swift` into the folder that keeps the real one from starting its own sandbox. False if there is none. */
export function wrapSwift(folder: string, programs: readonly string[]): boolean {
  const swift = findProgram("swift", programs);
  if (!swift) return false;
  const script = `#!/bin/sh
case "$1" in build | test | run | package)
  action=$1
  shift
  set -- "$action" --disable-sandbox "$@"
esac
exec ${quoteForShell(swift)} "$@"
`;
  replaceFile(join(folder, "swift"), script, false, 0o755);
  return true;
}

/** Throws InputError if an agent's only login is in the Keychain, which the sandbox keeps closed. */
export async function refuseKeychainLogin(stateFolders: readonly StateFolder[], launcher: Launcher): Promise<void> {
  if (process.platform !== "darwin") return;
  for (const { folder, keychain, logins = [], settings = [] } of stateFolders) {
    if (!keychain || logins.some((name) => readText(join(folder, name)))) continue;
    const named = [
      ...Object.keys(process.env),
      ...settings.filter(isAbsolute).flatMap((path) => readText(path)?.split(/\W+/) ?? []),
    ];
    if (named.some((name) => keychain.variables.test(name))) continue;
    // Without -w this asks only whether there is such an item, so macOS shows no dialog.
    if (await ask(launcher, "security", "find-generic-password", "-s", keychain.service))
      throw new InputError(`The agent's login is in the Keychain, which the sandbox keeps closed. ${keychain.remedy}.`);
  }
}
