// The commands that a project's CI runs on a change. They are only read: none is run as it stands.
import * as z from "zod";
import { parseYaml } from "../../lib/yaml.ts";
import { joinPath } from "../../proof/settings/project.ts";
import { listShellCommands } from "../../proof/settings/scripts/commands.ts";
import type { Layout } from "./layout.ts";
import { spellInFolder } from "./lines.ts";

interface CiCommand {
  command: string;
  /** Its job has services, secrets, system packages or a toolchain that a developer's machine may lack. */
  needsMore: boolean;
}

/** Stands for a folder that only the running workflow knows, as one of a matrix. */
export const SOME_FOLDER = "cd $FOLDER && ";

const text = z.string().catch("");
const table = z.record(z.string(), z.unknown()).catch({});
const defaults = z
  .object({ run: z.object({ "working-directory": z.string() }) })
  .transform(({ run }) => run["working-directory"])
  .optional()
  .catch(undefined);
const stepSchema = z.looseObject({
  run: text,
  uses: text,
  if: text,
  with: table,
  "working-directory": z.string().optional().catch(undefined),
  "continue-on-error": z.unknown().optional(),
});
const strategy = z.object({ matrix: table }).catch({ matrix: {} });
const stepsSchema = z.array(stepSchema).catch([]);
const jobSchema = z.looseObject({ defaults, strategy, uses: text, with: table, steps: stepsSchema });
const workflowSchema = z.object({ on: z.unknown().optional(), defaults, jobs: z.record(z.string(), jobSchema) });
const actionSchema = z.object({ runs: z.object({ steps: stepsSchema }) });
const inputsSchema = z.object({ inputs: z.record(z.string(), table) });
const callSchema = z.object({ on: z.object({ workflow_call: inputsSchema }) }).transform(({ on }) => on.workflow_call);
type WorkflowStep = z.infer<typeof stepSchema>;
type Workflow = z.infer<typeof workflowSchema>;

const ON_A_CHANGE = /"(?:pull_request(?:_target)?|merge_group|workflow_call)"|"push"(?!:\{"tags")/;
const NEEDS_MORE =
  /"(?:services|container)":|docker[ -](?:compose|run)|apt(?:-get)? (?:-\S+ )*install|playwright install|@nightly|"toolchain":"nightly/;
const DENIES_WARNINGS = /RUSTFLAGS.*(?:-D ?|--deny[ =])warnings|actions-rust-lang\/setup-rust-toolchain/;
/** A value of the matrix that is a whole command, or the name of a script. */
const TASK_OF_MATRIX = /(?<=^\s*|\b(?:run|make|just|task|npm|pnpm|yarn|composer) +)\$\{\{ *matrix\.([\w-]+) *\}\}/m;
const DEEPEST_CALL = 3;
const OTHER_SERVICES = [
  ".gitlab-ci.yml",
  ".circleci/config.yml",
  ".travis.yml",
  "azure-pipelines.yml",
  ".woodpecker.yml",
];

/** What well-known actions run, given the step's `args`. */
const ACTIONS: [action: RegExp, spell: (args: string, inputs: Record<string, unknown>) => string][] = [
  [/^golangci\/golangci-lint-action@/, (args) => `golangci-lint run ${args.replace("--help", "")}`],
  [/^dominikh\/staticcheck-action@/, () => "staticcheck ./..."],
  [/^(?:astral-sh|chartboost)\/ruff-action@/i, (args, { src }) => `ruff ${args || "check"} ${text.parse(src)}`],
  [/^psf\/black@/, (_, { options, src }) => `black ${text.parse(options) || "--check"} ${text.parse(src) || "."}`],
  [/^jakebailey\/pyright-action@/, () => "pyright"],
  [/^(?:pre-commit\/action|j178\/prek-action|tox-dev\/action-pre-commit-uv)@/, () => "pre-commit run"],
  [/^actions-rs\/cargo@/, (args, { command }) => `cargo ${text.parse(command)} ${args}`],
  [
    /^(?:actions-rs\/clippy(?:-check)?|auguwu\/clippy-action|giraffate\/clippy-action)@/,
    (args) => `cargo clippy ${args}`,
  ],
  [/^actions-rust-lang\/rustfmt@/, () => "cargo fmt --all --check"],
  [/^gradle\/gradle-build-action@/, (_, inputs) => `gradle ${text.parse(inputs.arguments)}`],
];

const isOutside = (folder: string): boolean => /^\.\.|^\//.test(folder);

/** Each command of a script, with the folder that the script has changed to. */
async function splitScript(script: string, start: string): Promise<string[]> {
  const commands: string[] = [];
  let folder = start;
  const written = await listShellCommands(script.replace(/\$\{\{.*?\}\}/gs, "$EXPRESSION"), {
    flags: "-e -o pipefail",
  });
  for (const { text, words, isSilenced } of written) {
    const [program, target = "."] = words;
    if (program === "cd" || program === "pushd") folder = joinPath(folder, target);
    else if (program === "popd") folder = start;
    else if (!isSilenced && !isOutside(folder))
      commands.push(folder.includes("$") ? SOME_FOLDER + text : spellInFolder(folder, text));
  }
  return commands;
}

/** The project's own action or workflow that a step or a job `uses`, with its inputs filled in. */
async function readCalled(layout: Layout, call: Pick<WorkflowStep, "uses" | "with">): Promise<unknown> {
  if (!call.uses.startsWith("./")) return undefined;
  const source = await layout.readIn(call.uses, ".", "action.yml", "action.yaml");
  const called = parseYaml(table, source) ?? {};
  const declared = z.union([inputsSchema, callSchema]).safeParse(called).data?.inputs;
  const filled = JSON.stringify(called).replace(/\$\{\{ *inputs\.([\w-]+) *\}\}/g, (expression, name: string) => {
    const value = call.with[name] ?? declared?.[name]?.default;
    return typeof value === "string" ? JSON.stringify(value).slice(1, -1) : expression;
  });
  return JSON.parse(filled);
}

/** A step whose task the matrix names stands for one step with each of those tasks. */
function expandTasks(step: WorkflowStep, matrix: Record<string, unknown>): WorkflowStep[] {
  const key = TASK_OF_MATRIX.exec(step.run)?.[1];
  if (key === undefined) return [step];
  const included = z.array(table).catch([]).parse(matrix.include);
  const values = [matrix[key], ...included.map((entry) => entry[key])].flat();
  const tasks = new Set(values.filter((value) => typeof value === "string"));
  if (tasks.size === 0) return [step];
  return Array.from(tasks, (task) => ({ ...step, run: step.run.replace(TASK_OF_MATRIX, () => task) }));
}

async function readStep(layout: Layout, step: WorkflowStep, jobFolder: string, depth = 0): Promise<string[]> {
  // A later step may read the outcome of one that has an id, and fail for it.
  if (step["continue-on-error"] === true && step.id === undefined) return [];
  const action = actionSchema.safeParse(await readCalled(layout, step)).data;
  if (action && depth < DEEPEST_CALL) {
    const reading = action.runs.steps.map((inner) => readStep(layout, inner, ".", depth + 1));
    return (await Promise.all(reading)).flat();
  }
  const spell = ACTIONS.find(([action]) => action.test(step.uses))?.[1];
  if (!spell) return splitScript(step.run, joinPath(".", step["working-directory"] ?? jobFolder));
  const line = spell(text.parse(step.with.args), step.with).replace(/\s+/g, " ");
  return splitScript(line, joinPath(".", text.parse(step.with["working-directory"])));
}

/** Makes a command of Clippy as strict as the workflow's variables do, and drops the options that a matrix fills in. */
function settleClippy(command: string, source: string): string {
  if (!/\bcargo (?:\+\S+ )?clippy\b/.test(command)) return command;
  const plain = command.replace(/(?: (?:--target|--features|-p|--package))? (?:--[\w-]+=)?"?\$EXPRESSION"?(?!\S)/g, "");
  if (!DENIES_WARNINGS.test(source) || /clippy.* (?:-D|--deny)/.test(plain)) return plain;
  return `${plain}${plain.includes(" -- ") ? "" : " --"} -D warnings`;
}

async function readJobs(layout: Layout, workflow: Workflow, source: string, depth = 0): Promise<CiCommand[]> {
  const commands: CiCommand[] = [];
  for (const job of Object.values(workflow.jobs)) {
    if (job["continue-on-error"] === true) continue;
    const called = await readCalled(layout, job);
    const inner = workflowSchema.safeParse(called).data;
    if (inner && depth < DEEPEST_CALL)
      commands.push(...(await readJobs(layout, inner, JSON.stringify(called, null, 1), depth + 1)));
    const jobNeedsMore = NEEDS_MORE.test(JSON.stringify(job));
    for (const step of job.steps.flatMap((own) => expandTasks(own, job.strategy.matrix))) {
      const needsMore = jobNeedsMore || /nightly/.test(step.if) || /\bsecrets\./.test(JSON.stringify(step));
      for (const command of await readStep(layout, step, job.defaults ?? workflow.defaults ?? "."))
        commands.push({ command: settleClippy(command, source), needsMore });
    }
  }
  return commands;
}

async function readGitHubWorkflow(layout: Layout, source: string): Promise<CiCommand[]> {
  const workflow = parseYaml(workflowSchema, source);
  return workflow && ON_A_CHANGE.test(JSON.stringify(workflow.on ?? "push")) ? readJobs(layout, workflow, source) : [];
}

/** The scripts of a CI service other than GitHub's. All of them keep a job's lines under one of a few keys. */
function collectScripts(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const lines = [inner].flat().filter((line) => typeof line === "string");
    return /^(?:script|run|commands?)$/.test(key) && lines.length > 0 ? lines.join("\n") : collectScripts(inner);
  });
}

async function readOtherWorkflow(source: string): Promise<CiCommand[]> {
  const needsMore = /^\s*services:/m.test(source);
  const scripts = collectScripts(parseYaml(z.unknown(), source));
  const commands = await Promise.all(scripts.map((script) => splitScript(script, ".")));
  return commands.flat().map((command) => ({ command, needsMore }));
}

export async function readWorkflows(layout: Layout): Promise<CiCommand[]> {
  const commands: CiCommand[] = [];
  for (const name of layout.listNamesIn(".github/workflows").toSorted()) {
    if (!/\.ya?ml$/.test(name)) continue;
    const source = await layout.readIn(".github/workflows", name);
    commands.push(...(await readGitHubWorkflow(layout, source)));
  }
  for (const name of OTHER_SERVICES) {
    if (layout.has(".", name)) commands.push(...(await readOtherWorkflow(await layout.readIn(".", name))));
  }
  return commands;
}
