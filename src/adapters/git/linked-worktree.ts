import { cpSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { statOf } from "./disk.ts";
import type { Repository } from "./repository.ts";
import { gitIn } from "./run.ts";

/** Runs `git worktree add` with these arguments, which name `top`. The worktree has no files yet. */
export async function addEmptyWorktree(repository: Repository, top: string, args: readonly string[]): Promise<void> {
  const git = gitIn(repository.top, {}, [`core.hooksPath=${devNull}`]);
  await git.text(["worktree", "add", "-q", "--no-checkout", ...args]);
  // git-crypt looks for its keys in each worktree's own git folder. Through a link, `git-crypt lock` would delete the user's.
  const keys = join(repository.gitDir, "git-crypt");
  if (!statOf(keys)) return;
  const gitDir = await gitIn(top).text(["rev-parse", "--absolute-git-dir"]);
  cpSync(keys, join(gitDir, "git-crypt"), { recursive: true, dereference: true });
}
