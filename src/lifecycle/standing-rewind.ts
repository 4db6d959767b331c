import { posix } from "node:path";
import { findRepository, listUncommittedFiles } from "../adapters/git/repository.ts";
import { getLastIterationNumber, type Run } from "../core/run.ts";
import { listPaths } from "../engine/workspace.ts";
import { InputError } from "../lib/errors.ts";
import { listSome } from "../lib/text.ts";
import { openRunWorkspace } from "./open.ts";

/**
 * In a finished backlog no story is at work, so what a rewind brought back would count as the user's own files. Those
 * are never committed, and a story that needs one could not pass.
 */
export async function refuseStandingRewind(run: Run): Promise<void> {
  const rewinds = run.moves.filter(({ kind, n }) => kind === "rewind" && n === getLastIterationNumber(run));
  const first = rewinds[0];
  const last = rewinds.at(-1);
  if (!first || !last || !run.final || !run.policy.ownsCheckout) return;
  const repository = await findRepository(run.workdir);
  if (!repository) return;
  const open = new Set(await listUncommittedFiles(repository));
  const changed = listPaths(await (await openRunWorkspace(run)).changes(first.before, last.after));
  const standing = changed.filter((path) => open.has(posix.join(repository.prefix, path)));
  if (standing.length === 0) return;
  throw new InputError(
    `A rewind has changed ${listSome(standing, 10)}, and a backlog goes on only from committed files. Take it back with \`ralph-loop rewind back\`, or commit or stash those files.`,
  );
}
