// A worktree begins at the last commit. Tests that are left behind would not judge the work, though the user thinks so.
import { isNoise } from "../adapters/git/noise.ts";
import { findRepository, listUncommittedFiles, resolveName } from "../adapters/git/repository.ts";
import { findGoal } from "../core/metric.ts";
import type { Run } from "../core/run.ts";
import { InputError } from "../lib/errors.ts";
import { listSome } from "../lib/text.ts";
import { isTestSide } from "../proof/paths.ts";
import { isCheckSetting } from "../proof/settings/paths.ts";
import { isInside } from "../proof/settings/project.ts";

/** For a run that has yet to start. */
export async function refuseUncommittedChecks(run: Run): Promise<void> {
  const { directory, settings, policy } = run;
  const goal = findGoal(settings);
  const repository = settings.worktree && (settings.check || goal) ? await findRepository(directory) : undefined;
  if (!repository || !(await resolveName(repository.git))) return;
  const { prefix } = repository;
  const paths = (await listUncommittedFiles(repository)).flatMap((path) =>
    path.startsWith(prefix) ? path.slice(prefix.length) : [],
  );
  const preview = goal && paths.length > 0 ? await import("./preview-held.ts") : undefined;
  const held = await preview?.previewHeld(run);
  const isOfChecks = (path: string): boolean =>
    (settings.check && (isTestSide(path, settings.verify) || isCheckSetting(path))) ||
    (held?.paths.some((each) => isInside(path, each)) ?? false);
  const left = paths.filter((path) => isOfChecks(path) && !isNoise(path) && !policy.ownFiles.includes(path));
  if (left.length > 0)
    throw new InputError(
      `A worktree starts from your last commit, so its checks would lack your uncommitted ${listSome(left, 5)}. Commit or stash that, or use --no-worktree.`,
    );
}
