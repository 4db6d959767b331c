import { existsSync } from "node:fs";
import { relative } from "node:path";
import { findNearestProject, listRunKeys } from "../adapters/store/runs.ts";
import type { Run } from "../core/run.ts";
import { buildState } from "../formats/state-file.ts";
import { catchInputError, InputError } from "../lib/errors.ts";
import { toOneLine, toPrintable } from "../lib/text.ts";
import { findRun, loadCurrentRun } from "../lifecycle/find.ts";
import type { Host } from "../lifecycle/host.ts";
import { locateDefaultControlFile } from "../modes/loop/file.ts";
import { describeNextSteps } from "../views/next.ts";
import { describePosition, describeProgress, spell } from "../views/progress.ts";
import { describeSettings } from "../views/settings.ts";
import { describeSpending, joinLines, layOutTable } from "../views/units.ts";
import { describeVerdict } from "../views/verdict.ts";
import { type Handler, NO_RUN, type Reply } from "./command.ts";
import { describeLostRun } from "./lost-run.ts";

const NO_RUN_YET = "No Ralph run in this project yet.";

function sayNoRun({ directory, place }: Host, problem: string | undefined): Reply {
  if (problem) return { text: toPrintable(problem), json: { ...NO_RUN, problem } };
  const file = locateDefaultControlFile(directory);
  if (!existsSync(file)) return { text: NO_RUN_YET, json: NO_RUN };
  const waiting = `${relative(directory, file)} is another tool's; ${spell(place, "resume")} takes it over.`;
  return { text: `${NO_RUN_YET} ${waiting}`, json: NO_RUN };
}

export const showStatus: Handler = async ({ options }, host) => {
  const run = await findRun(host, options.run);
  const problem = options.run || run?.status === "running" ? undefined : describeLostRun(host.directory);
  if (!run) return sayNoRun(host, problem);
  const mayBeMerged = !options.json && run.status !== "running" && run.tasks.some(({ commit }) => commit);
  const since = mayBeMerged ? await (await import("../report/look-back.ts")).lookBack(run) : undefined;
  const text = joinLines(
    describeProgress(run, Date.now()),
    run.status !== "running" && describeVerdict(run),
    `Task: ${toOneLine(run.request, 200)}`,
    `Settings: ${describeSettings(run)}`,
    `Next: ${describeNextSteps(run, host.place, since?.total, since?.fate)}`,
    problem,
  );
  return { text: toPrintable(text), json: { ...buildState(run), ...(problem && { problem }) } };
};

export const listRuns: Handler = async (_input, host) => {
  const found: Run[] = [];
  const unreadable: string[] = [];
  for (const key of listRunKeys(findNearestProject(host.directory))) {
    const run = await loadCurrentRun(key).catch(catchInputError);
    if (run instanceof InputError) unreadable.push(run.message);
    else found.push(run);
  }
  const rows = found.map((run) => [
    run.id,
    run.mode,
    describePosition(run),
    describeSpending(run),
    toOneLine(run.request, 50),
  ]);
  return {
    text: joinLines(layOutTable(rows) || NO_RUN_YET, ...unreadable),
    json: found.map(buildState),
  };
};
