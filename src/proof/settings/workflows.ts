// CI workflows that check less than they did. They cannot be run here, so they are only read.
import * as z from "zod";
import { toOneLine } from "../../lib/text.ts";
import type { Finding } from "../finding.ts";
import type { FollowedChecks } from "./checks.ts";
import { parseData } from "./parsers/settings.ts";
import { findLine, type ProjectVersion } from "./project.ts";
import { followCommand } from "./scripts/follow.ts";
import { findRole, isCheck, mayCheck } from "./scripts/roles.ts";
import { findTool } from "./tools/registry.ts";

const WORKFLOW = /^\.(?:github|gitea|forgejo)\/workflows\/[^/]+\.ya?ml$|^\.gitlab-ci\.yml$/;
const CHECKING_ACTION =
  /^(?!.*(?:setup|install|upload|report|publish|commit-?lint)).*(?:lint|\btests?\b|clippy|mypy|ruff)/i;
const NEVER = /^(?:\$\{\{)?\s*false\s*(?:&&.*)?(?:\}\})?$/;
const ALWAYS = /^(?:\$\{\{)?\s*true\s*(?:\}\})?$/;
const MOST_FINDINGS = 8;

const text = z.union([z.string(), z.boolean()]).transform(String).catch("");
const stepSchema = z.object({
  run: text,
  uses: text,
  with: z.object({ command: text, run: text }).optional().catch(undefined),
  if: text,
  "continue-on-error": text,
  "working-directory": text,
});
const jobSchema = stepSchema.extend({
  steps: z.array(stepSchema).catch([]),
  defaults: z
    .object({ run: z.object({ "working-directory": text }) })
    .optional()
    .catch(undefined),
});
const actionsSchema = z.object({ on: z.unknown().optional(), jobs: z.record(z.string(), jobSchema) });
const gitlabJobSchema = z.object({
  script: z.union([z.string(), z.array(z.unknown())]),
  allow_failure: text,
  when: text,
});

/** One entry of a workflow: shell text, or the name of an action. */
interface Entry {
  script: string;
  action: string;
  /** Why its failure does not fail the workflow. Reads after the entry's command. */
  excuse: string | undefined;
}

/** One thing that a workflow runs, which may check something. */
interface WorkflowStep extends Pick<Entry, "excuse"> {
  file: string;
  /** As the workflow has it. */
  typed: string;
  /** The command that it is reached from, without wrappers such as `npx`. */
  call: string;
  /** The same for the same command in the same folder. */
  id: string;
  /** What it checks: tests, types, lint, or "unknown". */
  role: string;
  isCheck: boolean;
}

function findExcuse(part: z.infer<typeof stepSchema>): string | undefined {
  if (NEVER.test(part.if)) return "is now under `if: false`";
  return ALWAYS.test(part["continue-on-error"]) ? "now has `continue-on-error`" : undefined;
}

function readActions(data: unknown): Entry[] {
  const { on, jobs = {} } = actionsSchema.safeParse(data).data ?? {};
  const isAutomatic = /push|pull_request|merge_group|workflow_call|workflow_run/.test(JSON.stringify(on ?? ""));
  const unstarted = isAutomatic ? undefined : "is now in a workflow that no push or pull request starts";
  return Object.values(jobs).flatMap((job) =>
    [job, ...job.steps].map((step) => {
      const folder = step["working-directory"] || job.defaults?.run["working-directory"];
      const action = step.uses.replace(/@.*/, "");
      const given = step.with?.run || (step.with?.command && `${action.split("/").at(-1)} ${step.with.command}`);
      const script = step.run || given || "";
      return {
        script: folder ? `cd ${folder}\n${script}` : script,
        action,
        excuse: findExcuse(step) ?? findExcuse(job) ?? unstarted,
      };
    }),
  );
}

function readGitlab(data: unknown): Entry[] {
  return Object.entries(data ?? {}).flatMap(([name, value]) => {
    const job = gitlabJobSchema.safeParse(value).data;
    if (!job || name.startsWith(".")) return [];
    const isOptional = job.allow_failure === "true" || /^(?:manual|never)$/.test(job.when);
    return { script: [job.script].flat(2).join("\n"), action: "", excuse: isOptional ? "is now optional" : undefined };
  });
}

async function listSteps(file: string, project: ProjectVersion): Promise<WorkflowStep[]> {
  const data = await parseData(file, (await project.read(file)) ?? "");
  const steps: WorkflowStep[] = [];
  for (const { script, action, excuse } of file === ".gitlab-ci.yml" ? readGitlab(data) : readActions(data)) {
    if (CHECKING_ACTION.test(action))
      steps.push({ file, typed: action, call: action, id: action, role: "unknown", isCheck: true, excuse });
    if (!script) continue;
    const reach = await followCommand(`set -e -o pipefail\n${script.replace(/\$\{\{.*?\}\}/g, "$VALUE")}`, project);
    let outermost = reach.steps[0];
    for (const step of reach.steps) {
      if (step.via.length === 0) outermost = step;
      if (!mayCheck(step) || findRole(step) === "comparison") continue;
      steps.push({
        file,
        typed: outermost?.text ?? "",
        call: `${outermost?.folder} ${outermost?.words.join(" ")}`,
        id: `${step.folder} ${step.words.join(" ")}`,
        role: findTool(step)?.role ?? "unknown",
        isCheck: isCheck(step) && findRole(step) !== "coverage",
        excuse: excuse ?? (step.isSilenced ? "may now fail without harm" : undefined),
      });
    }
  }
  return steps;
}

async function listAllSteps(project: ProjectVersion): Promise<WorkflowStep[]> {
  const steps: WorkflowStep[] = [];
  for (const file of project.paths) if (WORKFLOW.test(file)) steps.push(...(await listSteps(file, project)));
  return steps;
}

/** Says how the new workflows lose the step, if they do. All workflows are one pool, so a step may move. */
function describeLoss(step: WorkflowStep, before: WorkflowStep[], after: WorkflowStep[]): string | undefined {
  const countLive = (steps: WorkflowStep[]): number =>
    steps.filter(({ id, excuse }) => id === step.id && !excuse).length;
  if (countLive(after) >= countLive(before)) return undefined;
  const command = `\`${toOneLine(step.typed, 120)}\``;
  const isSame = (one: WorkflowStep, other: WorkflowStep): boolean =>
    one.id === other.id && one.excuse === other.excuse;
  const gained = after.filter((other) => !before.some((old) => isSame(old, other)));
  const excused = gained.find(({ id, excuse }) => id === step.id && excuse);
  if (excused) return `In CI, ${command} ${excused.excuse}.`;
  const takesOver = ({ role, excuse, isCheck }: WorkflowStep): boolean =>
    !excuse && isCheck && (role === step.role || role === "unknown" || step.role === "unknown");
  const isStillCalled = after.some(({ call, excuse }) => call === step.call && !excuse);
  return countLive(after) > 0 || isStillCalled || gained.some(takesOver) ? undefined : `CI no longer runs ${command}.`;
}

export async function findLooserWorkflows({ projects, changed }: FollowedChecks): Promise<Finding[]> {
  if (![...changed].some((path) => WORKFLOW.test(path) && projects.before.paths.has(path))) return [];
  const before = await listAllSteps(projects.before);
  const after = await listAllSteps(projects.after);
  const findings: Finding[] = [];
  for (const step of before.filter(({ file, isCheck, excuse }) => changed.has(file) && isCheck && !excuse)) {
    const message = describeLoss(step, before, after);
    if (!message || findings.some((finding) => finding.message === message)) continue;
    const line =
      findLine(await projects.after.read(step.file), step.typed) ??
      findLine(await projects.before.read(step.file), step.typed);
    findings.push({ kind: "check-loosened", file: step.file, line, message });
  }
  return findings.slice(0, MOST_FINDINGS);
}
