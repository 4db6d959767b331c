// Runners that live in Python. Each is one file in runner-hooks/python/runners/, loaded by our sitecustomize.py.
import { delimiter, join } from "node:path";
import { splitCommands } from "../../lib/shell-line.ts";
import { readEvents } from "./events.ts";
import type { Runner } from "./runner.ts";

const LAUNCHERS = ["python", "python3", "pytest", "coverage", "uv", "poetry", "pipenv", "pdm", "hatch"];

const OWN_PATH = '"$RALPHPROOF_LEDGER/node_modules/hooks/python":';
const SETS_PATH = /^((?:\(|(?:export|env) +|\w+=[^\s"']* +)*PYTHONPATH=)(?!\s|$|""|''|"\$RALPHPROOF)/;

/** No wrapper on PATH reaches an interpreter that is called by its path, so the assignment itself must keep our folder. */
function keepOwnPath(command: string): string {
  if (process.platform === "win32") return command;
  let amended = "";
  let rest = command;
  for (const { text } of splitCommands(command)) {
    const start = rest.indexOf(text);
    if (start < 0) continue;
    amended += rest.slice(0, start) + text.replace(SETS_PATH, (assignment) => assignment + OWN_PATH);
    rest = rest.slice(start + text.length);
  }
  return amended + rest;
}

export const createPythonRunner = (name: string): Runner => ({
  name,
  prepare({ env, hooks, mentions, wrap }) {
    // Only where it is needed, because build tools remember the path of the Python that they find.
    if (mentions("PYTHONPATH")) wrap("python", LAUNCHERS);
    const ours = join(hooks, "python");
    const others = env.PYTHONPATH ? env.PYTHONPATH.split(delimiter).filter((entry) => entry !== ours) : [];
    return { PYTHONPATH: [ours, ...others].join(delimiter) };
  },
  amend: keepOwnPath,
  read: (evidence) => readEvents(name, evidence),
});
