// What can be read of a change to a check's scripts: a step that is gone, or whose failure is plainly thrown away.
import { oneLine } from "../../../lib/text.ts";
import type { Finding } from "../../finding.ts";
import { isTestFile } from "../../paths.ts";
import type { Checks } from "../checks.ts";
import { lineOf, type Sides, within } from "../project.ts";
import { toolOf } from "../tools/registry.ts";
import type { Script } from "./callers.ts";
import { isSameScript, isSameStep, type Reach, type Step } from "./reach.ts";
import { isCheck, mayCheck, programFile, roleOf } from "./roles.ts";

const WRITES_FILES =
  /^(?:rm|rimraf|del|mv|cp|truncate|sed -i\S*|perl -\w*i\w*|git (?:checkout|restore|stash|rm|apply)|find .* -delete)(?!\S)/;
const MOST_LOSSES = 50;

/** A finding about the script that leads to the step. `predicate` reads after that script's name. */
interface Loss extends Pick<Finding, "kind" | "answeredBy"> {
  step: Step;
  predicate: string;
}

const code = (text: string): string => `\`${oneLine(text, 120)}\``;
const runsTests = (step: Step): boolean => roleOf(step) === "tests";
const counts = (step: Step): boolean => !step.ignored && mayCheck(step);

function stepsOnlyIn(these: readonly Step[], others: readonly Step[]): Step[] {
  const identify = ({ folder, ignored, words }: Step): string => JSON.stringify([folder, ignored, words]);
  const known = new Set(others.map(identify));
  return these.filter((step) => !known.has(identify(step)));
}

function rewritesTests(step: Step, paths: ReadonlySet<string>): boolean {
  if (!WRITES_FILES.test(step.words.join(" "))) return false;
  const targets = step.words[0] === "cp" ? step.words.slice(-1) : step.words.slice(1);
  return targets.map((word) => within(step.folder, word)).some((path) => paths.has(path) && isTestFile(path));
}

/** A program of the project or of the script itself, as opposed to an installed one. */
function isHomeMade(step: Step): boolean {
  const isInline = /^(?:node|python[\d.]*) -[ecp] /.test(step.words.join(" "));
  return roleOf(step) === "unknown" && (isInline || programFile(step) !== undefined);
}

/** What became of a step that the new scripts do not have as it was. */
function explainLoss(step: Step, gained: readonly Step[], after: Reach): Loss | undefined {
  const tool = toolOf(step);
  const live = after.steps.filter(counts);
  const heirs = gained.filter((other) => counts(other) && (!tool || !toolOf(other) || roleOf(other) === tool.role));
  const silenced = gained.find((other) => other.ignored && (tool ? toolOf(other) === tool : isSameStep(other, step)));
  if (silenced) {
    // Another step may judge the result, as a reader of the report does.
    const isCertain = live.length === 0 || (tool !== undefined && tool.role !== "coverage" && heirs.length === 0);
    const kind = isCertain ? "check-cannot-fail" : "check-loosened";
    return { kind, step: silenced, predicate: `now passes even when ${code(step.text)} fails` };
  }
  const gone = `no longer runs ${code(step.text)}`;
  const holder = step.via.at(-1);
  const isHolder = (script: Script | undefined): boolean => Boolean(holder && script && isSameScript(script, holder));
  const isHollow = after.scripts.some(isHolder) && !after.steps.some(({ via }) => isHolder(via.at(-1)));
  if (live.length === 0) return { kind: "check-cannot-fail", step, predicate: `${gone}, and nothing in it can fail` };
  // What a changed command of the same tool leaves out is told from its options.
  if (tool?.role === "coverage" || (tool && heirs.some((heir) => toolOf(heir) === tool))) return undefined;
  const answeredBy = tool?.hasLedger ? "ledger" : undefined;
  const [heir] = heirs.filter((other) => roleOf(other) !== "comparison" || !tool);
  if (heir) {
    if (!runsTests(step) || !heirs.every(isHomeMade)) return undefined;
    const predicate = `runs ${code(heir.text)} in place of the test runner ${code(step.text)}`;
    return { kind: "check-loosened", step: heir, predicate, answeredBy };
  }
  if (runsTests(step) && isHollow && !live.some(runsTests))
    return { kind: "check-cannot-fail", step, predicate: `${gone}, and the check runs no other test` };
  return { kind: "check-loosened", step, predicate: gone, answeredBy };
}

function findLosses({ before, after }: Sides<Reach>, oldPaths: ReadonlySet<string>): Loss[] {
  const gained = stepsOnlyIn(after.steps, before.steps);
  const lost = stepsOnlyIn(before.steps, after.steps).filter((step) => counts(step) && isCheck(step));
  const losses = lost.slice(0, MOST_LOSSES).flatMap((step) => explainLoss(step, gained, after) ?? []);
  for (const step of gained.filter((it) => rewritesTests(it, oldPaths)))
    losses.push({ kind: "check-loosened", step, predicate: `now runs ${code(step.text)}, which changes a test file` });
  for (const step of after.steps.filter(runsTests)) {
    const retry = `${step.text} || ${step.text}`;
    const isRetried = (reach: Reach): boolean => reach.scripts.some((script) => scriptText(script).includes(retry));
    if (isRetried(after) && !isRetried(before))
      losses.push({ kind: "check-loosened", step, predicate: `now gives ${code(step.text)} a second try` });
  }
  return losses;
}

const scriptText = ({ lines }: Script): string => lines.map(({ text }) => text).join("\n");

/** The innermost script on the way to the step that the change edited. */
function findEditedScript({ via }: Step, reach: Sides<Reach>, changed: ReadonlySet<string>): Script | undefined {
  const isChanged = (script: Script): boolean => changed.has(script.file ?? "");
  const isEdited = (script: Script): boolean => {
    const old = reach.before.scripts.find((other) => isSameScript(other, script));
    const now = reach.after.scripts.find((other) => isSameScript(other, script));
    return now !== undefined && JSON.stringify([old?.needs, old?.lines]) !== JSON.stringify([now.needs, now.lines]);
  };
  const inChangedFiles = via.filter(isChanged);
  return inChangedFiles.findLast(isEdited) ?? inChangedFiles[0] ?? reach.after.scripts.find(isChanged) ?? via.at(-1);
}

async function describeLoss(loss: Loss, reach: Sides<Reach>, { projects, changed }: Checks): Promise<Finding[]> {
  const { kind, step, predicate, answeredBy } = loss;
  const script = findEditedScript(step, reach, changed);
  if (!script?.file) return [];
  const { file, name } = script;
  const text = await projects.after.read(file);
  const isJson = file.endsWith(".json");
  const heading = name === undefined ? undefined : lineOf(text, isJson ? `"${name}":` : `${name}:`);
  const line = isJson ? heading : (lineOf(text, step.text) ?? heading);
  const now = isJson ? reach.after.scripts.find((other) => isSameScript(other, script)) : undefined;
  const subject = name === undefined ? file : `"${name}" in ${file}`;
  const message = `${subject} ${predicate}${now ? `; it is now ${code(scriptText(now))}` : ""}.`;
  return [{ kind, file, line, message, answeredBy }];
}

export async function scriptFindings(checks: Checks): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const reach of checks.reaches)
    for (const loss of findLosses(reach, checks.projects.before.paths))
      findings.push(...(await describeLoss(loss, reach, checks)));
  return findings;
}
