import type { Launcher } from "../adapters/process/launcher.ts";
import type { Watchdog } from "../adapters/process/watchdog.ts";
import type { LogFields } from "../adapters/records/iterations.ts";
import type { StateFolder } from "../adapters/sandbox/own-folders.ts";
import type { Run } from "../core/run.ts";
import type { Settings } from "../core/settings.ts";
import type { Activity, Agent } from "../engine/agent.ts";

export const NO_SANDBOX_HERE = "An OpenCode that is already running cannot be put in a sandbox";
export const OWN_SERVER =
  "Start the run with `ralph-loop` in a shell and without --attach, or go without one: --sandbox danger-full-access";

export type ReportActivity = (activity: Activity) => void;

/** What a runtime can do. Options are checked against this, never against its name. */
export interface Capabilities {
  /** `reportsPrice` and `reportsTokens` are undefined where only the running agent can tell. */
  reportsPrice: boolean | undefined;
  reportsTokens: boolean | undefined;
  /** The runtime can keep a turn from writing. Otherwise we see to that. */
  hasReadOnlyMode: boolean;
  /** --agent-command can say how the program is started, which then speaks the Agent Client Protocol. */
  takesCommand: boolean;
  /** The runtime has a sandbox of its own, which is used where ours is not asked for. */
  hasSandbox: boolean;
  /** The runtime has named agents to choose from. */
  hasAgents: boolean;
  /**
   * The runtime is a server: it can be attached to, can put its asks to a person, and can hold the user's own session.
   */
  hasServer: boolean;
}

/** The program behind a runtime. */
export interface Program {
  /** Its name as people write it. */
  title: string;
  command: string;
  npmPackage: string;
  /** Older versions are refused before a run starts. */
  leastVersion?: string;
}

export interface Opening {
  run: Run;
  /** Starts whatever the agent needs. */
  launcher: Launcher;
  /** Like `launcher`, with folders that cannot be written. Only in a sandbox. */
  readOnlyLauncher?: ((...folders: string[]) => Launcher) | undefined;
  /** The agent will get no turn that writes. */
  onlyReads?: boolean;
  watchdog: Watchdog;
  /** The agent of the OpenCode that we run inside, if we do. */
  inside?: ((run: Run) => Promise<Agent>) | undefined;
  /** Work of the caller's, for the time in which a program that is slow to start is waited for. */
  whileStarting?(): Promise<unknown>;
}

/** Every command loads this, so its functions import their code when they are called. */
export interface Runtime extends Program, Capabilities {
  open(opening: Opening): Promise<Agent>;
  /** Where the runtime keeps its state and its login, which a sandbox replaces with its own. */
  stateFolders(settings: Settings): Promise<StateFolder[]>;
  /** Throws InputError for a name that cannot be a model of this runtime. */
  checkModelName?(name: string): void;
  /**
   * For `doctor`: names the run's models, and throws if one does not exist. Without this, each is tried with a request.
   */
  lookUpModels?(opening: Opening): Promise<string>;
  logFields?: LogFields;
}
