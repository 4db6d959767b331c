import { existsSync } from "node:fs";
import { relative } from "node:path";
import { findNearestProject, listRunKeys } from "../adapters/store/runs.ts";
import type { Run } from "../core/run.ts";
import { buildState } from "../formats/state-file.ts";
import { InputError, onlyInputError } from "../lib/errors.ts";
import { oneLine, printable } from "../lib/text.ts";
import { findRun, loadCurrentRun } from "../lifecycle/find.ts";
import { locateDefaultControlFile } from "../modes/loop/file.ts";
import { nextLine } from "../views/next.ts";
import { settingsLine } from "../views/notices.ts";
import { position, progressLine, spell } from "../views/progress.ts";
import { lines, spending, table } from "../views/units.ts";
import { verdict } from "../views/verdict.ts";
import type { Handler } from "./command.ts";
import { lostRun } from "./lost-run.ts";

export const status: Handler = async ({ options }, host) => {
  const run = await findRun(host, options.run);
  const problem = options.run || run?.status === "running" ? undefined : lostRun(host.directory);
  if (!run) {
    if (problem) return { text: printable(problem), json: { status: "none", active: false, problem } };
    const file = locateDefaultControlFile(host.directory);
    const waiting = existsSync(file)
      ? ` ${relative(host.directory, file)} is another tool's; ${spell(host.place, "resume")} takes it over.`
      : "";
    return { text: `No Ralph run in this project yet.${waiting}`, json: { status: "none", active: false } };
  }
  const mayBeMerged = !options.json && run.status !== "running" && run.tasks.some(({ commit }) => commit);
  const since = mayBeMerged ? await (await import("../report/look-back.ts")).lookBack(run) : undefined;
  const text = lines(
    progressLine(run, Date.now()),
    run.status !== "running" && verdict(run),
    `Task: ${oneLine(run.request, 200)}`,
    `Settings: ${settingsLine(run)}`,
    `Next: ${nextLine(run, host.place, since?.total, since?.fate)}`,
    problem,
  );
  return { text: printable(text), json: { ...buildState(run), ...(problem && { problem }) } };
};

export const runs: Handler = async (_input, host) => {
  const found: Run[] = [];
  const unreadable: string[] = [];
  for (const key of listRunKeys(findNearestProject(host.directory))) {
    const run = await loadCurrentRun(key).catch(onlyInputError);
    if (run instanceof InputError) unreadable.push(run.message);
    else found.push(run);
  }
  const rows = found.map((run) => [run.id, run.mode, position(run), spending(run), oneLine(run.request, 50)]);
  return {
    text: lines(table(rows) || "No Ralph run in this project yet.", ...unreadable),
    json: found.map(buildState),
  };
};
