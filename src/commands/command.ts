import type { Host } from "../lifecycle/host.ts";
import type { Live } from "../lifecycle/supervise.ts";
import type { Input } from "./arguments.ts";
import type { OptionName } from "./options.ts";

/** An answer, or a run that now goes on by itself and tells the host's presenter. */
export type Reply = { text: string; json: unknown; exitCode?: number } | { live: Live };
export type Handler = (input: Input, host: Host) => Promise<Reply>;

/** The JSON answer where a run's state would be, if there is no run. */
export const NO_RUN = { status: "none", active: false };

export interface Command {
  /** The words after `ralph-loop`; none for the loop itself. */
  name: string;
  /** The command's name in OpenCode, where commands/<slash>.md defines it. */
  slash?: string;
  /** The words that the command takes besides options, as shown in help. Absent if it takes none. */
  takes?: string;
  /** The option that can be given in place of the words in `takes`. */
  sameAs?: OptionName;
  summary: string;
  options: OptionName[];
  /** The command starts or resumes a run, which goes on after the command has answered. */
  startsRun?: boolean;
  /** The command runs the user's checks, so it needs time to clean up when it is interrupted. */
  runsChecks?: boolean;
  /** Loaded on demand: `status` must be quick, and the plugin starts with every OpenCode launch. */
  load(): Promise<Handler>;
}
