import type { Run } from "../core/run.ts";
import type { Settings } from "../core/settings.ts";
import type { Task } from "../core/task.ts";
import type { Activity, Agent } from "../engine/agent.ts";
import type { Clock } from "../engine/ports.ts";
import type { Ask } from "../modes/mode.ts";
import type { Notice } from "../views/notices.ts";
import type { Place } from "../views/progress.ts";

/** Shows one run to a person. Every method returns at once and never throws. */
export interface Presenter {
  notice(notice: Notice): void;
  progress(run: Run): void;
  activity?(task: Task, activity: Activity): void;
  /** The run has stopped, and nothing of it is under way. */
  report(text: string, run: Run): void;
}

/** Where a command was given: a shell, an OpenCode session, a tool call. */
export interface Host {
  /** The project, as a real path. */
  directory: string;
  place: Place;
  /** The OpenCode session that the command was typed in. */
  session?: string | undefined;
  /** The plugin's options, unchecked. */
  defaults?: unknown;
  presenter: Presenter;
  /** The OpenCode that we run inside. Without it, one is started or attached to. */
  openOpenCode?(run: Run): Promise<Agent>;
  /** Tests bring a clock on which waits take no time. */
  clock?: Clock;
  ask?: Ask | undefined;
  /** Has the person approve command lines that a model supplied. Throws if they do not. */
  approve?(commands: string[]): Promise<void>;
  /** Stops a command that is no run and takes a while. */
  signal?: AbortSignal | undefined;
  /** This process has no terminal to lose, so a run in it is detached. */
  isDetached?: boolean;
  /** Prints text before the command has ended. */
  write?(text: string): void;
  readInput?(): Promise<string>;
  /** Serves MCP on standard input and output until the client leaves. `commands` adds the slash commands' tools. */
  serveTools?(options: Partial<Settings> & { commands?: boolean }): Promise<void>;
  /** The folder for saved prompts, event files and cursors, where the host's users expect one of their own. */
  recordsFolder?: string | undefined;
}

const ignore = (): void => undefined;
/** For runs that nobody is watching. */
export const SILENT: Presenter = { notice: ignore, progress: ignore, report: ignore };
