// One run's sandbox: for the agent, the checks, --setup, and git's hooks and filters. docs/sandbox.md says what it stops.
import { mkdirSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { hasSealedName } from "../../core/sealed-files.ts";
import { InputError } from "../../lib/errors.ts";
import { createQueue } from "../../lib/queue.ts";
import { digest, oneLine } from "../../lib/text.ts";
import { findCargoVariables } from "../copies/cargo.ts";
import { copyPythonEnvironments, listEnvironmentVariables, listPythonProjects } from "../copies/python-environments.ts";
import { findSideFolder } from "../copies/side-folder.ts";
import { listFolder, makePrivateFolder } from "../disk/files.ts";
import { formerStateFolder, stateFolder } from "../disk/folders.ts";
import { packageRoot } from "../disk/package.ts";
import { isWithin, pathFrom, realPath } from "../disk/paths.ts";
import { settingsOutside } from "../git/confined.ts";
import { findRepository } from "../git/repository.ts";
import { findProgram, searchPath } from "../process/find-program.ts";
import { type Launcher, launcherOf, type Wrapper } from "../process/launcher.ts";
import { isInOwnWorktree, projectFolder, type RunKey, runFolder } from "../store/runs.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { findInstallersCaches, lendCaches } from "./caches.ts";
import { beginConfinement } from "./confinement.ts";
import { hiddenPaths, withoutCredentials } from "./credentials.ts";
import { lendLfsStore } from "./lfs.ts";
import { ownFoldersIn, type StateFolder } from "./own-folders.ts";
import type { Backend, Rule } from "./rules.ts";
import { openSealed } from "./sealed.ts";
import { seatbelt } from "./seatbelt.ts";

const BACKENDS: Partial<Record<NodeJS.Platform, Backend>> = { linux: bubblewrap, darwin: seatbelt };
const WITHOUT = "or go without a sandbox: --sandbox danger-full-access";
const LOGIN_POLL_MS = 2000;

interface SandboxOptions {
  key: RunKey;
  /** Since when an agent may have written in the project. */
  since: number;
  /** More paths that can be written, and more that must be seen. */
  allowed: readonly string[];
  visible: readonly string[];
  stateFolders: readonly StateFolder[];
  /** The names of the run's runtimes and models. */
  users: readonly string[];
}

export type Sandbox = Awaited<ReturnType<typeof openSandbox>>;

/** The sandbox has a /tmp of its own. What the run needs from the real one stays in sight, with its surroundings. */
function neededInTemp(paths: readonly string[]): string[] {
  const named = Object.entries(process.env).flatMap(([name, value = ""]) =>
    /^(OLDPWD|SSH_AUTH_SOCK|TMUX|XDG_RUNTIME_DIR)$/.test(name) ? [] : value.split(delimiter),
  );
  const all = [...paths, ...named.filter((path) => path.startsWith("/tmp/") || path.startsWith("/var/tmp/"))];
  return all.flatMap((path) => /^(\/var)?\/tmp\/[^/]+/.exec(path)?.[0] ?? []);
}

export async function openSandbox({ key, since, allowed, visible, stateFolders, users }: SandboxOptions) {
  const { directory } = key;
  const backend = BACKENDS[process.platform];
  if (!backend) throw new InputError(`There is no sandbox on this system. Use WSL 2, ${WITHOUT}`);
  const repository = await findRepository(directory);
  const holdsHome = (folder: string): boolean => isWithin(folder, realPath(homedir()));
  if (holdsHome(directory))
    throw new InputError(
      "A sandbox would leave your whole home writable from here. Start Ralph in a project's folder.",
    );
  const top = repository && !holdsHome(repository.top) ? repository.top : directory;

  const record = runFolder(key);
  const [copies, python] = [join(record, "worktrees"), join(record, "git", "python")];
  // Short, because the path of a socket in it has a limit.
  const temp = join(realPath(tmpdir()), `ralph-${digest(record).slice(0, 10)}`);
  const isWorktree = isInOwnWorktree(top);
  const own = ownFoldersIn(join(projectFolder(directory), "sandbox"), stateFolders, process.env);
  const side = isWorktree ? findSideFolder(top) : join(own.home, "tools");
  for (const folder of [copies, python]) mkdirSync(folder, { recursive: true });
  rmSync(temp, { recursive: true, force: true });
  makePrivateFolder(temp);
  if (isWorktree) mkdirSync(side, { recursive: true });
  const sealed = await openSealed({ top, directory, repository, record, allowed });

  const as = (access: Rule["access"], paths: readonly string[]): Rule[] =>
    paths.map((path) => ({ path: realPath(path), access }));
  const workFolders = [top, copies, temp, ...(isWorktree ? [side] : [])];
  const folders = [...workFolders, own.home];
  const hidden = [stateFolder(), formerStateFolder(), ...own.logins, ...hiddenPaths(process.env)].map(realPath);
  const isHidden = (path: string): boolean => hidden.some((each) => isWithin(each, path));
  const programs = searchPath(process.env).filter((folder) => isAbsolute(folder) && !isWithin(top, folder));
  const needed = [top, packageRoot, process.execPath, repository?.commonDir ?? top, ...visible];
  // A worktree's neighbours lie beside it, among the records.
  const neighbourhood = isWorktree ? [dirname(top)] : [];
  const rules = [
    ...as("read", neededInTemp([...needed, ...needed.map(realPath)])),
    ...as("none", hidden),
    // Version managers keep links to their programs beside the user's sockets.
    ...programs.filter(isHidden).map((path): Rule => ({ path, access: "read" })),
    ...as("read", neighbourhood),
    ...as("write", [...folders, ...sealed.holders]),
    ...as("read", [python, ...own.readOnly, ...sealed.paths, ...(repository ? [repository.commonDir] : [])]),
    ...as("write", allowed),
  ];

  const program = findProgram(backend.program, programs);
  const missing = `The sandbox needs ${backend.program}, which is not on the PATH. ${backend.howToInstall}, ${WITHOUT}`;
  const overlays: Rule[] = [];
  const wrapper = (more: readonly Rule[]): Wrapper => ({
    isolatesProcesses: backend.isolatesProcesses,
    wrap(command, args, { cwd, env }) {
      if (!program) throw new InputError(missing);
      const found = findProgram(
        command,
        searchPath(env).map((folder) => resolve(cwd, folder)),
      );
      // A program that is missing must fail to start, as it does without a sandbox.
      if (!found) return [join(record, "missing", command), args];
      return [program, [...backend.argumentsFor([...overlays, ...rules, ...more]), command, ...args]];
    },
  });
  const variables = {
    ...withoutCredentials(process.env, users),
    ...own.variables,
    ...(repository && (await lendLfsStore(repository, join(temp, "lfs")))),
    TMPDIR: temp,
  };
  /** The `readOnly` folders cannot be written either. */
  const confine = (launcher: Launcher, ...readOnly: string[]): Launcher =>
    launcher.with(variables).within(wrapper(as("read", readOnly)));

  const prefix = program ? [program, ...backend.argumentsFor(rules)] : ["false"];
  const gitSettings = await settingsOutside(repository, prefix);
  const open = [...folders, ...neighbourhood, ...allowed].map(realPath);
  const isOpen = (path: string): boolean => open.some((folder) => isWithin(folder, path));
  const hides = (path: string): boolean => isHidden(path) && !isOpen(path);
  const ends = [
    beginConfinement({
      folders: workFolders,
      since,
      temp,
      environments: side,
      repository,
      gitSettings,
      confine,
      hides,
    }),
    beginConfinement({ folders: [own.home], since: 0, temp, repository: undefined, gitSettings, confine, hides }),
  ];
  const inOrder = createQueue();
  const outside = launcherOf().with({ PATH: programs.join(delimiter) });
  const exchangeLogins = (inStores: boolean): Promise<void> =>
    inOrder(async () => {
      own.exchangeLogins();
      if (inStores && program) await own.exchangeStoredLogins({ outside, inside: confine(outside) });
    });
  const tryToStart = (more: readonly Rule[]) =>
    launcherOf().with(variables).within(wrapper(more)).run("true", [], { cwd: directory, timeoutMs: 30_000 });

  /** Where the system has no overlays, installers start with empty caches of the sandbox's own. */
  async function overlayInstallersCaches(): Promise<void> {
    for (const cache of backend?.mayHaveOverlays ? findInstallersCaches(process.env) : []) {
      const path = realPath(cache.folder);
      if (isHidden(path) || isOpen(path)) continue;
      const isCovered = overlays.some((overlay) => isWithin(overlay.path, path));
      const more: Rule[] = isCovered ? [] : [{ path, access: "overlay" }];
      if (!isCovered && (await tryToStart(more)).code !== 0) continue;
      overlays.push(...more);
      Object.assign(variables, cache.variables);
    }
  }

  /** Gives the sandbox what the project's checks need of the user's caches and environments. */
  async function lendTools(signal: AbortSignal | undefined): Promise<void> {
    const files = (await repository?.git.list(["ls-files", "-z", "-co", "--exclude-standard"])) ?? listFolder(top);
    await lendCaches(own.home, files, outside, signal);
    // A worktree has got its own environments already.
    if (!isWorktree)
      await copyPythonEnvironments(listPythonProjects(files), { top, side: undefined }, { top, side }, signal);
    Object.assign(variables, listEnvironmentVariables(side), findCargoVariables(top, side));
  }

  let polls = 0;
  // A failure is tried again, and `close` reports one that lasts.
  const timer = setInterval(() => exchangeLogins(++polls % 15 === 0).catch(() => undefined), LOGIN_POLL_MS).unref();

  return {
    program: backend.program,
    confine,
    removeNewSealed: sealed.removeNew,
    removeNewRepositories: sealed.removeNewRepositories,

    /** Whether the work must not change the file. */
    isSealed(file: string): boolean {
      if (allowed.some((path) => isWithin(path, file))) return false;
      return hasSealedName(pathFrom(top, file)) || sealed.paths.some((path) => isWithin(path, file));
    },

    /** Readies it for an agent. Throws InputError, with the remedy, if the system does not give us the sandbox. */
    async start(signal?: AbortSignal): Promise<void> {
      const { code, stderr } = await tryToStart([]);
      const cause = oneLine(stderr, 200);
      if (code !== 0)
        throw new InputError(`The sandbox does not start (${cause}). ${backend.remedyFor(cause)}, ${WITHOUT}`);
      own.fill();
      await overlayInstallersCaches();
      await lendTools(signal);
      await exchangeLogins(true);
    },

    /** Call it once nothing runs in the sandbox. */
    async close(): Promise<void> {
      clearInterval(timer);
      try {
        await exchangeLogins(true);
      } finally {
        sealed.close();
        for (const end of ends) end();
        rmSync(temp, { recursive: true, force: true });
      }
    },
  };
}
