import type { Finding } from "../core/proof.ts";
import { type Setback, union } from "../core/task.ts";
import { keepStart, listSome } from "../lib/text.ts";
import { type Breach, chooseDiffBudget, explainRefusal, toProblem } from "../prompts/refusal.ts";
import type { ActionContext } from "./context.ts";

interface Grounds {
  findings?: readonly Finding[];
  breaches?: readonly Breach[];
  /** Those of the breaches that the worker has to put back. */
  toPutBack?: readonly Breach[];
}

/** The setback for work that is refused, with the diff that leads back. The first ground names it. */
export async function buildRefusal(
  { task, workspace }: ActionContext,
  tree: string,
  { findings = [], breaches = [], toPutBack = [] }: Grounds,
): Promise<Setback> {
  const all = [...breaches, ...findings.map((finding) => ({ path: finding.file, problem: toProblem(finding) }))];
  const problem = all[0]?.problem;
  const alike = all.filter((each) => each.problem === problem);
  const paths = union(alike.map(({ path }) => path)).filter(Boolean);
  const changed = union(
    toPutBack.map(({ path }) => path),
    findings.map(({ file }) => file),
  );
  const budget = chooseDiffBudget(toPutBack, findings);
  const wayBack = keepStart(await workspace.diff(tree, task.files.base, budget, changed.filter(Boolean)), budget);
  const summary = paths.length > 0 ? `${problem} (${listSome(paths, 2)})` : `${problem}`;
  return { outcome: "refused", summary, text: explainRefusal(breaches, findings, wayBack) };
}
