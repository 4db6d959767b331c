import type { Host } from "../lifecycle/host.ts";
import type { Live } from "../lifecycle/supervise.ts";
import type { Input } from "./arguments.ts";
import type { OptionName } from "./options.ts";

/** An answer, or a run that now goes on by itself and tells the host's presenter. */
export type Reply = { text: string; json: unknown; exitCode?: number } | { live: Live };
export type Handler = (input: Input, host: Host) => Promise<Reply>;

export interface Command {
  /** The words after `ralph-loop`; none for the loop itself. */
  name: string;
  /** Its name in OpenCode, where commands/<slash>.md defines it. */
  slash?: string;
  /** What it takes besides options, as shown in help. Without this it takes nothing. */
  takes?: string;
  /** The option that can be given in place of those words, and has the same name. */
  sameAs?: OptionName;
  summary: string;
  options: OptionName[];
  /** It starts or resumes a run, which goes on after the command has answered. */
  startsRun: boolean;
  /** It runs the user's checks, and must be let clean up when it is interrupted. */
  runsChecks?: boolean;
  /** Loaded on demand: `status` must be quick, and the plugin starts with every OpenCode launch. */
  load(): Promise<Handler>;
}
