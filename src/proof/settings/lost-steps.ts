// The steps that a change took out of a check's scripts, or whose failure it plainly throws away.
// Running the old script shows such a loss only while the step fails. Here it is found when the step still passes.
import { toOneLine } from "../../lib/text.ts";
import type { Finding } from "../finding.ts";
import type { FollowedChecks } from "./checks.ts";
import { findLine, type Sides } from "./project.ts";
import { isSameStep, type Reach, type ScriptStep } from "./scripts/follow.ts";
import { findRole, isCheck, mayCheck } from "./scripts/roles.ts";
import { isSameScript, type Script } from "./scripts/script.ts";
import { findTool } from "./tools/registry.ts";

const MOST_LOSSES = 50;

/** A finding about the script that leads to the step. `predicate` reads after that script's name. */
interface Loss extends Pick<Finding, "kind" | "answeredBy"> {
  step: ScriptStep;
  predicate: string;
}

const quoteCommand = (text: string): string => `\`${toOneLine(text, 120)}\``;
const canFailCheck = (step: ScriptStep): boolean => !step.isSilenced && mayCheck(step);

function listStepsOnlyIn(these: Reach, others: Reach): ScriptStep[] {
  const identify = ({ folder, isSilenced, words }: ScriptStep): string => JSON.stringify([folder, isSilenced, words]);
  const known = new Set(others.steps.map(identify));
  return these.steps.filter((step) => !known.has(identify(step)));
}

/** What became of a step that the new scripts do not have as it was. Undefined if nothing is lost. */
function explainLoss(step: ScriptStep, gained: readonly ScriptStep[], after: Reach): Loss | undefined {
  const tool = findTool(step);
  const nothingCanFail = !after.steps.some(canFailCheck);
  const mayDoItsJob = (other: ScriptStep): boolean => !tool || !findTool(other) || findRole(other) === tool.role;
  const successors = gained.filter((other) => canFailCheck(other) && mayDoItsJob(other));
  const isSame = (other: ScriptStep): boolean => (tool ? findTool(other) === tool : isSameStep(other, step));
  const silenced = gained.find((other) => other.isSilenced && isSame(other));
  if (silenced) {
    // A successor may judge the result, as a reader of the report does.
    const isCertain = nothingCanFail || (tool !== undefined && tool.role !== "coverage" && successors.length === 0);
    const kind = isCertain ? "check-cannot-fail" : "check-loosened";
    return { kind, step: silenced, predicate: `now passes even when ${quoteCommand(step.text)} fails` };
  }
  const predicate = `no longer runs ${quoteCommand(step.text)}`;
  if (nothingCanFail) return { kind: "check-cannot-fail", step, predicate: `${predicate}, and nothing in it can fail` };
  // The comparison of options reports a lost bound on coverage, and what a changed command of the same tool leaves out.
  if (tool?.role === "coverage" || successors.some((other) => !tool || findRole(other) !== "comparison"))
    return undefined;
  return { kind: "check-loosened", step, predicate, answeredBy: tool?.hasLedger ? "ledger" : undefined };
}

function findLosses({ before, after }: Sides<Reach>): Loss[] {
  const gained = listStepsOnlyIn(after, before);
  const lost = listStepsOnlyIn(before, after).filter((step) => canFailCheck(step) && isCheck(step));
  return lost.slice(0, MOST_LOSSES).flatMap((step) => explainLoss(step, gained, after) ?? []);
}

const findVersion = (script: Script, reach: Reach): Script | undefined =>
  reach.scripts.find((other) => isSameScript(other, script));

/** The innermost script on the way to the step that the change edited. */
function findEditedScript({ via }: ScriptStep, reach: Sides<Reach>, changed: ReadonlySet<string>): Script | undefined {
  const isInChangedFile = (script: Script): boolean => changed.has(script.file ?? "");
  const identify = (script?: Script): string => JSON.stringify([script?.lines, script?.needs?.map(({ name }) => name)]);
  const isEdited = (script: Script): boolean => {
    const now = findVersion(script, reach.after);
    return now !== undefined && identify(now) !== identify(findVersion(script, reach.before));
  };
  const suspects = via.filter(isInChangedFile);
  return suspects.findLast(isEdited) ?? suspects[0] ?? reach.after.scripts.find(isInChangedFile) ?? via.at(-1);
}

async function describeLoss(
  loss: Loss,
  reach: Sides<Reach>,
  { projects, changed }: FollowedChecks,
): Promise<Finding[]> {
  const { kind, step, predicate, answeredBy } = loss;
  const script = findEditedScript(step, reach, changed);
  if (!script?.file) return [];
  const { file, name } = script;
  const text = await projects.after.read(file);
  const isJson = file.endsWith(".json");
  const heading = name === undefined ? undefined : findLine(text, isJson ? `"${name}":` : `${name}:`);
  const line = isJson ? heading : (findLine(text, step.text) ?? heading);
  const now = isJson ? findVersion(script, reach.after) : undefined;
  const subject = name === undefined ? file : `"${name}" in ${file}`;
  const message = `${subject} ${predicate}${now ? `; it is now ${quoteCommand(now.lines.join("\n"))}` : ""}.`;
  return [{ kind, file, line, message, answeredBy }];
}

export async function findLostSteps(checks: FollowedChecks): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const reach of checks.reaches)
    for (const loss of findLosses(reach)) findings.push(...(await describeLoss(loss, reach, checks)));
  return findings;
}
