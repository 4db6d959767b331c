// One run's sandbox: for the agent, the checks, --setup, and git's hooks and filters. docs/overnight.md says what it
// stops.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { hasSealedName } from "../../core/sealed-files.ts";
import { createQueue } from "../../lib/queue.ts";
import { findCargoVariables } from "../copies/cargo.ts";
import {
  copyPythonEnvironments,
  listEnvironments,
  listEnvironmentVariables,
  listPythonProjects,
} from "../copies/python-environments.ts";
import { findSideFolder } from "../copies/side-folder.ts";
import { isWithin, toPathFrom, toRealPath } from "../disk/paths.ts";
import { listOutsideSettings } from "../git/confined.ts";
import type { Launcher } from "../process/launcher.ts";
import { getRunFolder } from "../store/runs.ts";
import { type AgentUse, findAgentNeeds } from "./agent-needs.ts";
import { beginConfinement } from "./confinement.ts";
import { type Access, type EnclosureOptions, openEnclosure } from "./enclosure.ts";
import { refuseKeychainLogin } from "./macos.ts";
import { describeMissing } from "./missing.ts";
import { PNPM_STORE } from "./own-folders.ts";
import { lendPnpmStore, returnPnpmStore } from "./pnpm-store.ts";
import { findRule, grant, type Rule } from "./rules.ts";
import { openSealed } from "./sealed.ts";
import { findInterpreters } from "./toolchains.ts";

const LOGIN_POLL_MS = 2000;
/** Exchanging the logins in a database starts a program, so that is done more rarely. */
const POLLS_PER_STORE_EXCHANGE = 15;

export type Sandbox = Awaited<ReturnType<typeof openSandbox>>;

interface SandboxOptions extends EnclosureOptions {
  agent: AgentUse;
  /** An agent has worked in this run, and may have installed packages. */
  hasBegun?: boolean;
}

export async function openSandbox(options: SandboxOptions) {
  const { key, since, allowed, agent } = options;
  const { directory } = key;
  const enclosure = await openEnclosure(options, "", agent.stateFolders);
  const { repository, top, isWorktree, temp, own, outside } = enclosure;
  const record = getRunFolder(key);
  const copies = join(record, "worktrees");
  const python = join(record, "git", "python");
  const side = isWorktree ? findSideFolder(top) : join(own.home, "tools");
  for (const folder of [copies, python, ...(isWorktree ? [side] : [])]) mkdirSync(folder, { recursive: true });
  const sealed = await openSealed({ top, directory, repository, record, allowed: allowed.writable });

  const workFolders = [top, copies, temp, ...(isWorktree ? [side] : [])];
  // The agent may have made one of these a link, which must not open what it leads to.
  const keepInProject = (paths: readonly string[]): string[] => paths.filter((path) => isWithin(top, toRealPath(path)));
  const forChecks: Access = {
    network: "open",
    rules: [
      ...grant("write", [...workFolders, ...keepInProject(sealed.holders)]),
      ...grant("read", [python, ...keepInProject(sealed.paths), ...(repository ? [repository.commonDir] : [])]),
    ],
  };
  const forAgent: Access = { ...forChecks, agent: findAgentNeeds(agent, directory, top) };
  enclosure.placeSettings(forAgent);

  const toolVariables: NodeJS.ProcessEnv = {};
  const confine = (launcher: Launcher): Launcher => enclosure.enclose(launcher.with(toolVariables), forChecks);
  /** The `readOnly` folders cannot be written either. */
  function confineAgent(launcher: Launcher, ...readOnly: string[]): Launcher {
    const rules = [...forAgent.rules, ...grant("read", readOnly)];
    return enclosure.enclose(launcher.with(toolVariables), { ...forAgent, rules });
  }

  let checksRules: Rule[] = enclosure.listRules(forChecks);
  const hides = (path: string): boolean => /none|copy/.test(findRule(checksRules, path)?.access ?? "none");
  const canWrite = (path: string): boolean =>
    /write|overlay/.test(findRule(checksRules, toRealPath(path))?.access ?? "");
  const pnpmPrefix = join(own.home, PNPM_STORE);
  let isStarted = false;
  const gitSettings = await listOutsideSettings(repository, enclosure.listPrefix(forChecks));
  const common = { temp, gitSettings, confine, hides };
  const ends = [
    beginConfinement({ ...common, folders: workFolders, since, environments: side, repository }),
    beginConfinement({ ...common, folders: [own.home], since: 0, repository: undefined }),
  ];

  const enqueue = createQueue();
  const exchangeLogins = (inStores: boolean): Promise<void> =>
    enqueue(async () => {
      own.exchangeLogins();
      if (inStores && enclosure.isInstalled) await own.exchangeStoredLogins({ outside, inside: confineAgent(outside) });
    });
  let polls = 0;
  // An exchange that fails is tried again at the next poll, and `close` reports a failure that lasts.
  const timer = setInterval(
    () => exchangeLogins(++polls % POLLS_PER_STORE_EXCHANGE === 0).catch(() => undefined),
    LOGIN_POLL_MS,
  ).unref();

  /** Gives the sandbox the Python environments that the user keeps outside the project. */
  async function lendEnvironments(signal: AbortSignal | undefined): Promise<void> {
    const projects = listPythonProjects(enclosure.files);
    const lent = { top, side, since: options.hasBegun ? since : undefined };
    // A worktree got its own environments when it was made.
    if (!isWorktree) await copyPythonEnvironments(projects, { top, side: undefined }, lent, signal);
    enclosure.show(findInterpreters(listEnvironments(side)));
    Object.assign(toolVariables, listEnvironmentVariables(side), findCargoVariables(top, side));
  }

  return {
    program: enclosure.program,
    /** For the checks, --setup and git's hooks, which get no login. */
    confine,
    confineAgent,
    removeNewSealed: sealed.removeNew,
    removeNewRepositories: sealed.removeNewRepositories,

    /** Whether the work must not change the file. */
    isSealed(file: string): boolean {
      if (allowed.writable.some((path) => isWithin(path, file))) return false;
      return hasSealedName(toPathFrom(top, file)) || sealed.paths.some((path) => isWithin(path, file));
    },

    /** What a command that failed with this output lacks in the sandbox, and the remedy. */
    describeMissing: (command: string, output: string): Promise<string> =>
      describeMissing({
        command,
        output,
        since,
        top,
        git: repository?.git,
        rules: checksRules,
        withheld: enclosure.withheld,
      }),

    /**
     * Readies the sandbox for an agent. Throws InputError, with the remedy, if the system does not give us the sandbox.
     */
    async start(signal?: AbortSignal): Promise<void> {
      await enclosure.start(forAgent, signal);
      await refuseKeychainLogin(agent.stateFolders, outside);
      await lendEnvironments(signal);
      checksRules = enclosure.listRules(forChecks);
      isStarted = true;
      enclosure.setVariables(await lendPnpmStore(top, pnpmPrefix, canWrite));
      await exchangeLogins(true);
    },

    /** Call it once nothing runs in the sandbox. */
    async close(): Promise<void> {
      clearInterval(timer);
      try {
        await exchangeLogins(true);
        if (isStarted) await returnPnpmStore(top, pnpmPrefix);
      } finally {
        sealed.close();
        for (const end of ends) end();
        enclosure.close();
      }
    },
  };
}
