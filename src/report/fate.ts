// Looks at the user's branches and files for what has become of a run's work.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readLedger, readUnlistedBuilds } from "../adapters/builds/ledger.ts";
import { type BuildPlace, locateBuilds, shortenRef } from "../adapters/builds/locate.ts";
import { readBytes } from "../adapters/disk/files.ts";
import { readStats } from "../adapters/git/disk.ts";
import { findRepository, type Repository, readHead, resolveName } from "../adapters/git/repository.ts";
import type { GitWorkspace } from "../adapters/git/workspace.ts";
import { getCheckout } from "../core/checkout.ts";
import { getBranch, getCommit } from "../core/head.ts";
import { getWorkBranch, type Run } from "../core/run.ts";
import { union } from "../core/task.ts";
import { listPaths } from "../engine/workspace.ts";
import { type Build, findRunId, nameBuild } from "../formats/builds.ts";
import type { Total } from "../formats/total.ts";
import { type Fate, listLanded, UNTOUCHED, type Whereabouts } from "../views/report/fate.ts";

const COMPARED_FILES = 500;

interface Sighting {
  /** The branch from which the builds were looked for. Undefined for a detached HEAD. */
  branch: string | undefined;
  places: Map<Build, BuildPlace>;
}

/** Looks from the branch that is checked out. If that never had any of the work, from the one that the run began on. */
async function lookForBuilds(run: Run, repository: Repository): Promise<Sighting> {
  const recorded = [...readLedger(repository).builds, ...(await readUnlistedBuilds(run, repository))];
  const current = getBranch(await readHead(repository));
  const isWanted = (build: Pick<Build, "key">): boolean => findRunId(build) === run.id;
  async function lookFrom(branch: string | undefined): Promise<Sighting> {
    const ref = branch ? `refs/heads/${branch}` : "HEAD";
    return { branch, places: (await locateBuilds(repository, { ref, recorded, isWanted })).places };
  }
  let sighting: Sighting | undefined;
  // The user may have checked the run's branch out only to look at it.
  const targets = union([current ?? "", run.beganOn ?? ""]).filter((name) => name && name !== getWorkBranch(run));
  for (const branch of targets) {
    if (!(await resolveName(repository.git, `refs/heads/${branch}`))) continue;
    sighting = await lookFrom(branch);
    if ([...sighting.places.values()].some(({ kind }) => kind === "present" || kind === "taken-out")) break;
  }
  return sighting ?? lookFrom(current);
}

async function findCommits(run: Run): Promise<Partial<Fate>> {
  const isCommitted = run.tasks.some(({ commit }) => commit) && existsSync(getCheckout(run));
  const repository = isCommitted ? await findRepository(getCheckout(run)) : undefined;
  if (!repository || !getCommit(await readHead(repository))) return {};
  const { branch, places } = await lookForBuilds(run, repository);
  const byKey = new Map([...places].map(([{ key }, place]) => [key, place]));
  const isMergeTarget = branch !== undefined && branch !== getWorkBranch(run);
  const commits: Record<string, Whereabouts> = {};
  let unmergedOn: string | null = null;
  let deleted: string | undefined;
  for (const task of listLanded(run).sort((a, b) => a.landing.landedAs - b.landing.landedAs)) {
    const place = byKey.get(nameBuild(run.id, task.id));
    if (!place) continue;
    if (place.kind === "waiting") unmergedOn = shortenRef(place.ref);
    if (place.kind === "deleted") deleted = task.commit ?? deleted;
    if (place.kind === "present") commits[task.id] = isMergeTarget ? "merged" : "unmerged";
    else commits[task.id] = place.kind === "waiting" ? "unmerged" : place.kind;
  }
  const recoverable = (deleted && (await resolveName(repository.git, `${deleted}^{commit}`))) ?? null;
  return {
    commits,
    mergedInto: Object.values(commits).includes("merged") ? (branch ?? null) : null,
    unmergedOn,
    recoverable,
  };
}

/** Compares the files on disk, as a new snapshot would need the run's lock. */
async function findChangedFiles(run: Run, workspace: GitWorkspace, total: Total): Promise<Partial<Fate>> {
  if (!run.base || !existsSync(run.workdir)) return {};
  const versions = await workspace.listVersions(run.base, total.unproven?.to ?? total.tree);
  const isPlain = (path: string): boolean => readStats(run.workdir, path)?.isFile() ?? true;
  const files = versions.slice(0, COMPARED_FILES).filter(({ path }) => isPlain(path));
  const contents = new Map<string, Buffer>();
  const ids = union(files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
  for await (const [id, bytes] of workspace.readVersions(ids)) contents.set(id, bytes);
  function holds(path: string, id: string | undefined): boolean {
    const onDisk = readBytes(join(run.workdir, path));
    return id ? Boolean(onDisk && contents.get(id)?.equals(onDisk)) : !onDisk;
  }
  const changed = files.filter(({ path, after }) => !holds(path, after));
  const isDiscarded = changed.length > 0 && files.every(({ path, before }) => holds(path, before));
  return { changedFiles: listPaths(changed), isDiscarded };
}

/** Without the snapshots, only the commits are looked for. */
export async function findFate(run: Run, workspace?: GitWorkspace, total?: Total): Promise<Fate> {
  if (run.status === "running") return UNTOUCHED;
  const files = workspace && total && (await findChangedFiles(run, workspace, total));
  return { ...UNTOUCHED, ...(await findCommits(run)), ...files };
}
