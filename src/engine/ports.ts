import type { CheckerPorts, RunStore, Shell, TestShell } from "../checks/ports.ts";
import type { ProbeShell } from "../checks/probes.ts";
import type { RunCheck, UnreadWork } from "../checks/start.ts";
import type { Event } from "../core/events.ts";
import type { Run } from "../core/run.ts";
import type { Plan } from "../core/steps/plan.ts";
import type { Task } from "../core/task.ts";
import type { Activity, Agent } from "./agent.ts";
import type { FindHostFiles } from "./review-copy.ts";
import type { Workspace } from "./workspace.ts";

export type { Change, Workspace } from "./workspace.ts";

/** One run's record. The caller holds its lock. */
export interface Store {
  save(run: Run, event: Event): void;
  /** Stores a file with the run and returns its path. */
  keep(name: string, content: string | Uint8Array): string;
  testRuns: RunStore;
  /** Takes the events that other processes have sent. */
  receive(): Event[];
}

export interface Clock {
  now(): number;
  /** Resolves early when the signal aborts. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
  /** Like `sleep`, but time in which the machine sleeps does not count. */
  sleepAwake(ms: number, signal: AbortSignal): Promise<void>;
}

export interface Planning {
  /** One read-only turn in a fresh context. Throws if there is no reply; let that pass. */
  turn(prompt: string): Promise<string>;
  signal: AbortSignal;
}

/** What a mode adds around the engine's steps. */
export interface Mode {
  /** Called for a planner's task, and again from the start after a pause or a provider failure. */
  plan?(run: Run, planning: Planning): Promise<Plan>;
  /** More context for a worker's prompt. */
  recall?(run: Run, task: Task): Promise<string>;
  /** Called before each result is applied, for what the mode's files say. */
  poll?(run: Run): Event[];
  /** Called when a turn or a task has ended, to repair the mode's files. Returns what a person should know of that. */
  repair?(run: Run): string | undefined;
  /** Called after each save, to bring the mode's files up to date; with no `previous`, all of them. May throw. */
  record?(run: Run, previous: Run | undefined): void;
}

/** Called as things happen. Returns at once and does not throw. */
interface Observer {
  change(run: Run, previous: Run): void;
  activity?(task: Task, activity: Activity): void;
}

/** The user's own files and folders. */
export interface CheckoutPorts {
  /** For a run in a worktree: runs a check in the user's checkout, and takes back what it writes there. */
  runInCheckout(command: string, options: Parameters<RunCheck>[0], signal: AbortSignal): ReturnType<RunCheck>;
  findUnreadWork(command: string): Promise<UnreadWork | undefined>;
  openSite: CheckerPorts["openSite"];
  findHostFiles: FindHostFiles;
  /** The user's home folder. */
  home: string;
}

export interface Ports extends CheckoutPorts {
  agent: Agent;
  workspace: Workspace;
  shell: Shell;
  testShell: TestShell;
  probeShell: ProbeShell;
  /** `testShell` without the run's sandbox, if it has one. It is only for the user's own files, before any work. */
  unconfinedShell?: TestShell | undefined;

  store: Store;
  clock: Clock;
  mode: Mode;
  observer: Observer;
  /** Whether a path holds what a host or git would run outside the run's sandbox. */
  isSealed(path: string): boolean;
  /** What a command that failed with this output lacks in the run's sandbox, and the remedy. */
  describeSandboxLack?: ((command: string, output: string) => Promise<string>) | undefined;
}
