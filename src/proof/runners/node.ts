// Runners that live in Node. Each is one file in runner-hooks/node/runners/, which a preload brings into every process.
import { join } from "node:path";
import { readEvents } from "./events.ts";
import type { Runner } from "./runner.ts";

/** Only where it must be, as some tools take NODE_OPTIONS apart themselves. */
const quoteIfNeeded = (path: string): string => (/[\s"]/.test(path) ? `"${path.replace(/["\\]/g, "\\$&")}"` : path);

export const createNodeRunner = (name: string): Runner => ({
  name,
  prepare({ env, shipped, wrap }) {
    const option = `--require=${quoteIfNeeded(join(shipped, "preload.cjs"))}`;
    const options = env.NODE_OPTIONS ?? "";
    return {
      // First, so that it is in place when a set-up file runs.
      NODE_OPTIONS: options.includes(option) ? options : `${option} ${options}`.trimEnd(),
      RALPHPROOF_NODE_OPTION: option,
      RALPHPROOF_NODE_WRAPPER: wrap("node", ["node"]) ?? "",
    };
  },
  read: (evidence) => readEvents(name, evidence),
});
