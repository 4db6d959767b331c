import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";

const scratchFolders: string[] = [];

/** A new empty folder, removed by `removeScratch`. */
export function scratch(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ralph-test-")));
  scratchFolders.push(folder);
  return folder;
}

/** A killed run's watchdog may still be writing. Unlike `rm`, `rmSync` does not list a folder again when it retries. */
export async function removeScratch() {
  for (const folder of scratchFolders.splice(0)) await rm(folder, { recursive: true, force: true, maxRetries: 10 });
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export function git(folder: string, ...args: string[]): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null" };
  return execFileSync("git", args, { cwd: folder, env, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 }).trimEnd();
}

/** A repository with the files in one commit. Its path holds a space, as users' paths do. */
export function gitProject(files: Record<string, string | Uint8Array> = {}): string {
  const folder = join(scratch(), "my project");
  writeFiles(folder, { "README.md": "# Project\n", ...files });
  git(folder, "init", "-q", "-b", "main");
  git(folder, "config", "user.name", "Test");
  git(folder, "config", "user.email", "test@example.invalid");
  git(folder, "add", "-A");
  git(folder, "commit", "-q", "-m", "Start");
  return folder;
}

/** The path for a shell, spelled so that the product does not point it at a copy: a check can then play the user. */
export const spellApart = (path: string) => `'${dirname(path)}'/'${basename(path)}'`;
