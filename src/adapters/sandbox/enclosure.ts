// What all sandboxes share: the view of the machine, a temporary folder, package caches, and the system's program.
import { rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { Allowed } from "../../core/sandbox-allow.ts";
import { InputError } from "../../lib/errors.ts";
import { digest, toOneLine } from "../../lib/text.ts";
import { listNamedNeighbours } from "../copies/neighbours.ts";
import { listFolder, makePrivateFolder } from "../disk/files.ts";
import { getConfigHome } from "../disk/folders.ts";
import { isWithin, toRealPath } from "../disk/paths.ts";
import { findRepository } from "../git/repository.ts";
import { findProgram, splitSearchPath } from "../process/find-program.ts";
import { createLauncher, type Launcher } from "../process/launcher.ts";
import { getProjectFolder, getRunFolder, isInOwnWorktree, type RunKey } from "../store/runs.ts";
import { BACKENDS } from "./backend.ts";
import { findInstallersCaches, findLentCaches, lendCaches } from "./caches.ts";
import { withholdCredentials } from "./credentials.ts";
import { lendLfsStore } from "./lfs.ts";
import { findUserFolders, listMacVariables, wrapSwift } from "./macos.ts";
import { openOwnFolders, type StateFolder } from "./own-folders.ts";
import { listGuardedPaths } from "./private-paths.ts";
import { grant, hide, type Network, orderRules, type Rule, WITHOUT_SANDBOX } from "./rules.ts";
import { seatbelt } from "./seatbelt.ts";
import { fillStandIn } from "./stand-in.ts";
import { findInterpreters, isSharedFolder } from "./toolchains.ts";
import { findView, hideSecretFiles, PATH_VARIABLE } from "./view.ts";

export interface EnclosureOptions {
  key: RunKey;
  /** Since when an agent may have written in the project. */
  since: number;
  /** The top of the user's checkout, which can be read. */
  checkout: string;
  allowed: Allowed;
}

/** What one kind of program gets beyond what all do. */
export interface Access {
  /** The rules for the folders that the program works in. */
  rules: readonly Rule[];
  network: Network;
  /** An agent's own: paths to read, and the names of variables that it keeps. */
  agent?: { paths: readonly string[]; variables: readonly string[] };
}

export type Enclosure = Awaited<ReturnType<typeof openEnclosure>>;

/** `purpose` tells a run's enclosures apart. */
export async function openEnclosure(options: EnclosureOptions, purpose: string, stateFolders: readonly StateFolder[]) {
  const { key, since, checkout, allowed } = options;
  const { directory } = key;
  const found = BACKENDS[process.platform];
  if (!found) throw new InputError(`There is no sandbox on this system. Use WSL 2, ${WITHOUT_SANDBOX}`);
  const backend = found;
  const repository = await findRepository(directory);
  const holdsHome = (folder: string): boolean => isWithin(folder, toRealPath(homedir()));
  if (holdsHome(directory))
    throw new InputError(
      "A sandbox would leave your whole home writable from here. Start Ralph in a project's folder.",
    );
  const top = repository && !holdsHome(repository.top) ? repository.top : directory;
  const isWorktree = isInOwnWorktree(top);

  const programs = splitSearchPath(process.env).filter((folder) => isAbsolute(folder) && !isWithin(top, folder));
  const outside = createLauncher().with({ PATH: programs.join(delimiter) });

  const record = getRunFolder(key);
  const isMac = backend === seatbelt;
  // The temporary folder's path is short, because a socket's path has a limit. The user's temporary folder on macOS has
  // a long path.
  const name = `ralph-${digest(record + purpose).slice(0, 10)}`;
  const temp = join(toRealPath(isMac ? "/tmp" : tmpdir()), name);
  const temps = [temp, ...(isMac ? await findUserFolders(name, outside) : [])];
  const ours = join(temp, "sandbox");
  for (const folder of temps) {
    rmSync(folder, { recursive: true, force: true });
    makePrivateFolder(folder);
  }
  const own = openOwnFolders(join(getProjectFolder(directory), "sandbox"), stateFolders, process.env);

  const writable = [top, ...temps, own.home, ...allowed.writable].map(toRealPath);
  const isWritable = (path: string): boolean => writable.some((folder) => isWithin(folder, path));
  const files = (await repository?.git.list(["ls-files", "-z", "-co", "--exclude-standard"])) ?? listFolder(top);
  const lent = await findLentCaches(files, outside);
  const view = await findView({ backend, top, repository, programs, folder: ours });

  /** Lets every program read the paths too. */
  function show(paths: readonly string[]): void {
    view.unshift(...grant("read", paths));
  }
  show([checkout, top, repository?.commonDir ?? top, ...own.shown, ...lent.map(({ from }) => from)]);
  // A worktree's neighbours lie beside it, among the records.
  if (isWorktree) show([dirname(top)]);

  function listRules({ rules, agent }: Access): Rule[] {
    const guarding = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !agent?.variables.includes(name)),
    );
    const shown = [...view, ...grant("read", agent?.paths ?? [])];
    // What is shown in a writable folder must not become read-only, nor a folder of the project's be hidden.
    const isKept = ({ path, access }: Rule): boolean =>
      access === "none" ? !isWithin(top, path) : path === top || !isWritable(path);
    return orderRules([
      ...shown.filter(isKept),
      ...hide([...listGuardedPaths(guarding), ...own.logins]),
      ...grant("write", [...temps, own.home]),
      ...own.listRules(agent !== undefined),
      ...grant("read", [ours]),
      ...rules,
      ...view.filter(({ access }) => access === "copy"),
      ...grant("read", allowed.readable),
      ...grant("write", allowed.writable),
    ]);
  }

  const withheld = withholdCredentials(process.env);
  for (const name of allowed.variables) delete withheld[name];
  const variables: NodeJS.ProcessEnv = {
    ...own.variables,
    ...(repository && (await lendLfsStore(repository, join(temp, "lfs")))),
    ...(isMac && listMacVariables(temp, name)),
    TMPDIR: temp,
  };
  const shims = isMac && wrapSwift(join(ours, "bin"), programs) ? [join(ours, "bin")] : [];

  /** Where a file cannot be mounted over, programs are led to the copies of the user's settings by variables. */
  function replaceHome(rules: readonly Rule[]): void {
    for (const [variable, folder] of Object.entries({ HOME: homedir(), XDG_CONFIG_HOME: getConfigHome() })) {
      if (!process.env[variable]) continue;
      variables[variable] = join(ours, variable);
      makePrivateFolder(join(ours, variable));
      fillStandIn(folder, join(ours, variable), rules);
    }
    // Java asks the system for the home.
    variables.MAVEN_OPTS = `${variables.MAVEN_OPTS ?? process.env.MAVEN_OPTS ?? ""} -Duser.home=${join(ours, "HOME")}`;
    for (const [variable, value = ""] of Object.entries(process.env)) {
      const rule = isAbsolute(value) ? rules.find(({ path }) => path === toRealPath(value)) : undefined;
      if (rule?.access === "copy") variables[variable] = rule.source;
    }
  }

  const program = findProgram(backend.program, programs);
  const missing = `The sandbox needs ${backend.program}, which is not on the PATH. ${backend.howToInstall}, ${WITHOUT_SANDBOX}`;

  function enclose(launcher: Launcher, access: Access): Launcher {
    const { agent, network } = access;
    const taken = Object.entries(withheld).filter(([name]) => !agent?.variables.includes(name));
    const PATH = [...shims, ...splitSearchPath(launcher.env)].join(delimiter);
    const changes = { ...Object.fromEntries(taken), ...variables, ...(agent && own.agentsVariables) };
    let rules: Rule[] | undefined;
    return launcher.with({ ...changes, PATH, [PATH_VARIABLE]: PATH }).within({
      isolatesProcesses: backend.isolatesProcesses,
      wrap(command, args, { cwd, env }) {
        if (!program) throw new InputError(missing);
        const folders = splitSearchPath(env).map((folder) => resolve(cwd, folder));
        // A program that is missing must fail to start, as it does without a sandbox.
        if (!findProgram(command, folders)) return [join(record, "missing", command), args];
        rules ??= listRules(access);
        return [program, [...backend.buildArguments(rules, network), command, ...args]];
      },
    });
  }

  const tryToStart = (access: Access) =>
    enclose(createLauncher(), access).run("true", [], { cwd: directory, timeoutMs: 30_000 });

  /** Where the system has no overlays, installers start with empty caches of the sandbox's own. */
  async function overlayInstallersCaches(access: Access): Promise<void> {
    for (const cache of backend.canMount ? findInstallersCaches(process.env) : []) {
      const path = toRealPath(cache.folder);
      if (isWritable(path) || isSharedFolder(path)) continue;
      const overlay: Rule[] = [...grant("read", [cache.folder]), { path, access: "overlay" }];
      if ((await tryToStart({ ...access, rules: [...access.rules, ...overlay] })).code !== 0) return;
      view.push(...overlay);
      Object.assign(variables, cache.variables);
    }
  }

  /** Hides the secret files in a worktree's copies of its neighbours, unless the user has allowed the original. */
  function hideCopiedSecrets(): Rule[] {
    const holder = toRealPath(dirname(top));
    const names = listFolder(holder).filter((name) => name !== basename(top));
    const allowedPaths = [...allowed.readable, ...allowed.writable].map(toRealPath);
    return hideSecretFiles(names.map((name) => join(holder, name))).filter(({ path }) => {
      const original = toRealPath(join(dirname(checkout), relative(holder, path)));
      return !allowedPaths.some((each) => isWithin(each, original));
    });
  }

  /** Shows the folders beside the project that it named before the agent came, and the Pythons of its environments. */
  async function showProjectsNeeds(signal: AbortSignal | undefined): Promise<void> {
    const ignored = await repository?.git.list(["ls-files", "-z", "-oi", "--exclude-standard", "--directory"]);
    const marked = files.filter((path) => path.endsWith("pyvenv.cfg")).map(dirname);
    show(findInterpreters([".venv", "venv", ...marked, ...(ignored ?? [])].map((path) => join(top, path))));
    if (isWorktree) view.push(...hideCopiedSecrets());
    if (!repository || isWorktree) return;
    const before = `--before=${new Date(since + 1000).toISOString()}`;
    const { stdout } = await repository.git.attempt(["rev-list", "-1", before, "HEAD", "--"]);
    const commit = stdout.toString("utf8").trim();
    const names = commit ? await listNamedNeighbours(repository.git, signal, commit) : [];
    const neighbours = names
      .map((each) => join(dirname(top), each))
      .filter((path) => !isSharedFolder(toRealPath(path)));
    show(neighbours);
    view.push(...hideSecretFiles(neighbours));
  }

  return {
    program: backend.program,
    isInstalled: program !== undefined,
    repository,
    top,
    isWorktree,
    temp,
    own,
    files,
    outside,
    withheld: Object.keys(withheld),
    show,
    setVariables(more: NodeJS.ProcessEnv): void {
      Object.assign(variables, more);
    },
    listRules,
    enclose,

    /** The words that go before a command. They are `false` if the system's program is missing. */
    listPrefix(access: Access): string[] {
      if (!program) return ["false"];
      const changes = Object.entries({ ...withheld, ...variables });
      const unset = changes.flatMap(([name, value]) => (value === undefined ? ["-u", name] : []));
      const set = changes.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
      return ["env", ...unset, ...set, program, ...backend.buildArguments(listRules(access), access.network)];
    },

    /** Leads programs to the user's settings. `access` is the widest that any of them has. */
    placeSettings(access: Access): void {
      if (!backend.canMount) replaceHome(listRules(access));
    },

    /** Throws InputError, with the remedy, if the system does not give us the sandbox. */
    async start(access: Access, signal: AbortSignal | undefined): Promise<void> {
      const { code, stderr } = await tryToStart(access);
      const cause = toOneLine(stderr, 200);
      if (code !== 0)
        throw new InputError(
          `The sandbox does not start (${cause}). ${backend.suggestRemedy(cause)}, ${WITHOUT_SANDBOX}`,
        );
      await overlayInstallersCaches(access);
      await showProjectsNeeds(signal);
      own.fill(listRules(access));
      await lendCaches(own.home, lent, signal);
    },

    close(): void {
      for (const folder of temps) rmSync(folder, { recursive: true, force: true });
    },
  };
}
