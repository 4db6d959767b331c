// Who gets the 28 tools in OpenCode. Loaded at launch, so it imports next to nothing.
import { WORKER_VARIABLE } from "../../adapters/process/worker.ts";
import { markFor } from "./live.ts";

export const RALPH_AGENT = {
  name: "ralph",
  description: "Manages stories and Ralph jobs, and reads other repositories.",
};

/** The plugin option `"tools": "all"`. Without it only the ralph agent pays for the tools' descriptions. */
export const isForEveryAgent = (options: object): boolean => Reflect.get(options, "tools") === "all";

/** Whether the session works for a run: one of this process's, or the one that started this OpenCode. */
export const isWorker = (session: string): boolean => Boolean(markFor(session) ?? process.env[WORKER_VARIABLE]);
