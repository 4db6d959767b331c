// A worktree begins at the last commit. Tests that are left behind would not judge the work, though the user thinks so.
import { isNoise } from "../adapters/git/noise.ts";
import { findRepository, resolveName, uncommittedFiles } from "../adapters/git/repository.ts";
import type { Run } from "../core/run.ts";
import { InputError } from "../lib/errors.ts";
import { someOf } from "../lib/text.ts";
import { isTestSide } from "../proof/paths.ts";
import { isCheckSetting } from "../proof/settings/paths.ts";

/** For a run that has yet to start. */
export async function refuseUncommittedChecks({ directory, settings, policy }: Run): Promise<void> {
  const repository = settings.worktree && settings.check ? await findRepository(directory) : undefined;
  if (!repository || !(await resolveName(repository.git))) return;
  const { prefix } = repository;
  const paths = (await uncommittedFiles(repository)).flatMap((path) =>
    path.startsWith(prefix) ? path.slice(prefix.length) : [],
  );
  const isOfChecks = (path: string): boolean => isTestSide(path, settings.verify) || isCheckSetting(path);
  const left = paths.filter((path) => isOfChecks(path) && !isNoise(path) && !policy.ownFiles.includes(path));
  if (left.length > 0)
    throw new InputError(
      `A worktree starts from your last commit, so its checks would lack your uncommitted ${someOf(left, 5)}. Commit or stash that, or use --no-worktree.`,
    );
}
