import { cpSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { SetupError } from "../../lib/errors.ts";
import { isWithin, toRealPath } from "../disk/paths.ts";
import { readStats } from "./disk.ts";
import type { Repository } from "./repository.ts";
import { openGit } from "./run.ts";

/** Runs `git worktree add` with these arguments, which name `top`. The worktree has no files yet. */
export async function addEmptyWorktree(repository: Repository, top: string, args: readonly string[]): Promise<void> {
  const git = openGit(repository.top, {}, [`core.hooksPath=${devNull}`]);
  await git.text(["worktree", "add", "-q", "--no-checkout", ...args]);
  const inWorktree = openGit(top);
  const gitDir = await inWorktree.text(["rev-parse", "--absolute-git-dir"]);
  // With this extension, the `core.worktree` that every submodule has would apply to the new worktree too.
  if ((await git.probe(["config", "--type=bool", "extensions.worktreeConfig"])) === "true") {
    const own = ["config", "--file", join(gitDir, "config.worktree")];
    await git.text([...own, "core.worktree", top]);
    await git.text([...own, "core.bare", "false"]);
  }
  const found = await inWorktree.text(["rev-parse", "--show-toplevel"]);
  if (toRealPath(found) !== toRealPath(top))
    throw new SetupError(`git takes ${found} for the files of a new worktree. Unset core.worktree, or use none`);
  // git-crypt looks for its keys in each worktree's own git folder. Through a link, `git-crypt lock` would delete the
  // user's.
  const keys = join(repository.gitDir, "git-crypt");
  if (readStats(keys)) cpSync(keys, join(gitDir, "git-crypt"), { recursive: true, dereference: true });
}

/** Takes the worktrees in an emptied folder off git's list. A crash can come between deleting one and telling git. */
export async function unlistWorktreesIn({ git }: Repository, folder: string): Promise<void> {
  const { stdout } = await git.attempt(["worktree", "list", "--porcelain"]);
  const tops = stdout.toString().match(/(?<=^worktree ).*/gm) ?? [];
  for (const top of tops.filter((each) => isWithin(toRealPath(folder), each)))
    await git.attempt(["worktree", "remove", "--force", "--force", top]);
}
