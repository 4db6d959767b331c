// Git in a folder that a sandboxed agent can write. Git runs programs that its settings name, so each command either
// runs in the sandbox, or outside it on a repository that the agent cannot change and with those programs held back.

import { devNull } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { quoteForShell } from "../../lib/shell-line.ts";
import { toRealPath } from "../disk/paths.ts";
import type { Launcher } from "../process/launcher.ts";
import { type Confinement, isWritable } from "../sandbox/confinement.ts";
import { readContent, readGitLink, readStats } from "./disk.ts";

const NOTHING_RUNS = [`core.hooksPath=${devNull}`, "core.fsmonitor=false", "safe.bareRepository=explicit"];

/** The user's filters, as settings that run each in the sandbox. `sandbox` are the words that go before a command. */
export async function listOutsideSettings(
  repository: { git: { probe(args: string[]): Promise<string | undefined> } } | undefined,
  sandbox: readonly string[],
): Promise<string[]> {
  const keys = "^filter\\..*\\.(clean|smudge|process)$";
  const listed = await repository?.git.probe(["config", "-z", "--get-regexp", keys]);
  const filters = (listed ?? "").split("\0").flatMap((entry) => {
    const [, key, command] = /^(.*)\n(.+)/s.exec(entry) ?? [];
    // Git LFS keeps its files in the git folder, and runs nothing that a project names.
    if (!key || !command || /^git[ -]lfs /.test(command)) return [];
    const script = command.replaceAll("%f", '"$1"');
    const words = [...sandbox, "env", `PATH=${process.env.PATH}`, "sh", "-c", script, "filter"];
    const line = words.map(quoteForShell).join(" ");
    return key.endsWith(".process") ? `${key}=${line}` : `${key}=${line.replaceAll("%", "%%")} %f`;
  });
  return [...NOTHING_RUNS, ...filters];
}

/** What tells git which repository to use in `folder`. Undefined if that one may be of the agent's making. */
function findTrustedRepository(confinement: Confinement, folder: string): NodeJS.ProcessEnv | undefined {
  const { repository } = confinement;
  if (folder === repository?.top || !isWritable(confinement, folder)) return {};
  const entry = join(folder, ".git");
  if (!readStats(entry)) return findTrustedRepository(confinement, dirname(folder));
  // A worktree of ours, whose git folder names it in turn.
  const named = readGitLink(folder);
  const gitDir = named && toRealPath(resolve(folder, named));
  if (!gitDir || !repository || dirname(gitDir) !== toRealPath(join(repository.commonDir, "worktrees")))
    return undefined;
  const namedBack = readContent(join(gitDir, "gitdir"))?.toString("utf8").trim() ?? "";
  if (toRealPath(resolve(gitDir, namedBack)) !== toRealPath(entry)) return undefined;
  return { GIT_DIR: gitDir, GIT_WORK_TREE: folder };
}

/** How to start git for one command, and the settings to add. */
export function confineGit(
  confinement: Confinement,
  launcher: Launcher,
  cwd: string,
  [command]: readonly string[],
): { launcher: Launcher; settings: readonly string[] } {
  const { GIT_DIR, PATH = "" } = launcher.env;
  const where = GIT_DIR ? !isWritable(confinement, GIT_DIR) && {} : findTrustedRepository(confinement, cwd);
  // `status` starts git anew in each inner repository, with that one's settings.
  // `clone` would take the work tree that we name for its destination.
  if (!where || command === "status" || (command === "clone" && where.GIT_WORK_TREE))
    return { launcher: confinement.confine(launcher), settings: [] };
  const safe = PATH.split(delimiter).filter((folder) => isAbsolute(folder) && !isWritable(confinement, folder));
  // The repository of the snapshots knows no filter but LFS. To name the others would turn them on, and lose bytes.
  const isSnapshots = GIT_DIR !== undefined && launcher.env.GIT_OBJECT_DIRECTORY === join(GIT_DIR, "objects");
  const settings = confinement.gitSettings.filter((each) => !(isSnapshots && /^filter\.(?!lfs\.)/.test(each)));
  return { launcher: launcher.with({ ...where, PATH: safe.join(delimiter) }), settings };
}
