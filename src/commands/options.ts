import { SANDBOXES, type SettingName, type Settings } from "../core/settings.ts";
import { RUNTIMES } from "../runtimes/registry.ts";
import {
  COUNT,
  COUNT_OR_NONE,
  chooseAmong,
  countUpTo,
  DURATION,
  GLOBS,
  ISSUE,
  LIST,
  MONEY,
  NUMBER,
  PROMISE,
  SWITCH,
  TARGET,
  TEXT,
  TOKENS,
  URL_KIND,
  type ValueKind,
  withNone,
} from "./kinds.ts";

interface Option<Value = unknown> extends ValueKind<Value> {
  /** The main flag, then its aliases. A flag that starts with --no- sets a switch to false. */
  flags: string[];
  /** How the value is shown in help. Switches have none. */
  value?: string;
  help: string;
}

/** `spelling` is the flags with bars between them, and then the name of any value: "--max|--max-iterations N". */
function defineOption<Value>(spelling: string, kind: ValueKind<Value>, help: string): Option<Value> {
  const [flags = "", value] = spelling.split(" ");
  return { ...kind, flags: flags.split("|"), value, help };
}

/** Options that can also be set in .opencode/ralph.json and in the plugin's options. */
export const SETTING_OPTIONS = {
  max: defineOption(
    "--max|--max-iterations N",
    COUNT,
    "Worker turns at most. Default: 20 for a loop, otherwise only --attempts.",
  ),
  promise: defineOption("--promise|--completion-promise TEXT", PROMISE, "The words inside <promise>. Default: DONE."),
  minimize: defineOption(
    "--minimize CMD",
    TEXT,
    "Make the number that CMD prints lower. Only tries that do so are kept.",
  ),
  maximize: defineOption("--maximize CMD", TEXT, "The same for a number that should be higher."),
  metric: defineOption("--metric NAME", TEXT, "Which of CMD's METRIC lines counts. time is its duration, in seconds."),
  target: defineOption("--target N|N%", TARGET, "Stop at this value, or at this change from the start."),
  verify: defineOption(
    "--verify CMD",
    LIST,
    "Must exit 0 before the work is accepted, beside the project's own checks. Repeatable.",
  ),
  detect: defineOption("--no-detect|--detect", SWITCH, "Leave out the project's own tests, type checks and linters."),
  check: defineOption("--no-verify", SWITCH, "Run no check, and prove nothing about the tests."),
  knownFailures: defineOption(
    "--known-failures|--no-known-failures",
    SWITCH,
    "Let what failed at the start go on failing in --verify too. A run may then end though a check gives no evidence.",
  ),
  requireTests: defineOption(
    "--require-tests|--no-require-tests",
    SWITCH,
    "A new or changed test must fail on the old code. Default: only in super.",
  ),
  checkEvery: defineOption(
    "--check-every N",
    COUNT_OR_NONE,
    "Check after every Nth iteration that changed something; 0 is never. Default: 1 while that takes under a tenth of a turn.",
  ),
  review: defineOption("--no-review|--review", SWITCH, "Skip the independent review."),
  probes: defineOption("--no-probes|--probes", SWITCH, "Review by reading only: run none of the reviewer's scripts."),
  maxReviews: defineOption("--max-reviews N", COUNT, "Fix rounds that a reviewer may ask for. Default: 5."),
  protect: defineOption("--protect GLOB", GLOBS, "Paths that must not change. Repeatable."),
  allowTestChanges: defineOption(
    "--allow-test-changes",
    SWITCH,
    "Refuse no change to the tests; only list the findings.",
  ),
  fresh: defineOption("--fresh|--no-fresh", SWITCH, "A new context each iteration, with a short hand-over."),
  maxCost: defineOption(
    "--max-cost USD",
    withNone(MONEY),
    "Budget in dollars, over all roles and subagents. none lifts it.",
  ),
  maxTokens: defineOption("--max-tokens N", withNone(TOKENS), "Budget in tokens, cached ones included."),
  maxTime: defineOption("--max-time TIME", withNone(DURATION), "Budget in running time, such as 2h."),
  turnTimeout: defineOption("--turn-timeout TIME", DURATION, "Limit for one turn. Default: 30m."),
  silenceTimeout: defineOption(
    "--silence-timeout TIME",
    DURATION,
    "An ACP agent that is silent for so long is taken to wait for its provider. Default: 5m.",
  ),
  verifyTimeout: defineOption("--verify-timeout TIME", DURATION, "Limit for one check. Default: 10m."),
  askTimeout: defineOption(
    "--ask-timeout TIME",
    DURATION,
    "How long a question in OpenCode waits for you. Default: 2m.",
  ),
  stateFile: defineOption("--state-file|--state PATH", TEXT, "Where the JSON state file goes."),
  state: defineOption("--no-state", SWITCH, "Write no JSON state file."),
  model: defineOption("--model NAME", TEXT, "The model; provider/model on OpenCode. Default: the session's."),
  reviewModel: defineOption("--review-model NAME", TEXT, "The reviewer's and the judge's model."),
  lightModel: defineOption("--light-model NAME", TEXT, "The model for the tester and for simple tasks."),
  fallbackModels: defineOption(
    "--fallback-model NAME",
    LIST,
    "Takes over from a model that is limited, refused or keeps failing. Repeatable.",
  ),
  escalateModel: defineOption(
    "--escalate-model NAME",
    TEXT,
    "Takes over a task that is about to stall, or has one attempt left.",
  ),
  agent: defineOption("--agent NAME", TEXT, "The OpenCode agent that works. Default: the session's."),
  runtime: defineOption(
    "--runtime NAME",
    chooseAmong(Object.keys(RUNTIMES)),
    `Who works: ${Object.keys(RUNTIMES).join(", ")}. The first is the default.`,
  ),
  reviewRuntime: defineOption(
    "--review-runtime NAME",
    chooseAmong(Object.keys(RUNTIMES)),
    "Who reviews and judges. Default: the same.",
  ),
  agentCommand: defineOption(
    "--agent-command CMD",
    TEXT,
    'Starts an agent that speaks the Agent Client Protocol, as "opencode acp" does.',
  ),
  sandbox: defineOption(
    "--sandbox MODE",
    chooseAmong(SANDBOXES),
    "workspace-write confines the agent, the checks and the hooks. Default: none, but for Codex's own.",
  ),
  sandboxAllow: defineOption(
    "--sandbox-allow PATH",
    LIST,
    "A path that the sandbox may write too, PATH:ro to only read it, or the name of a variable to keep. Repeatable.",
  ),
  worktree: defineOption(
    "--worktree|--no-worktree",
    SWITCH,
    "Work and commit on a new branch, and leave your checkout alone.",
  ),
  attach: defineOption("--attach URL", URL_KIND, "Use a running OpenCode server."),
  auto: defineOption("--auto|--no-auto", SWITCH, "Approve what the host would ask about. Your denies still hold."),
  notify: defineOption(
    "--notify CMD",
    TEXT,
    "Runs when the run ends or pauses, with the status as JSON on standard input.",
  ),
  attempts: defineOption("--attempts N", COUNT, "Attempts per story. Default: 3, or 6 in super."),
  parallel: defineOption("--parallel N", countUpTo(32), "Stories at once, each in a worktree. Default: 1."),
  setup: defineOption("--setup CMD", TEXT, "Readies a new worktree, such as npm ci."),
  commit: defineOption("--no-commit|--commit", SWITCH, "Leave finished stories uncommitted."),
} satisfies Record<SettingName, Option>;

/** Options of one command. */
const COMMAND_OPTIONS = {
  promptFile: defineOption("--prompt-file PATH", TEXT, "The task from a file; in a shell, - is standard input."),
  issue: defineOption("--issue URL|N", ISSUE, "The task from a GitHub issue, through gh."),
  task: defineOption(
    "--task TEXT",
    TEXT,
    "What the change was to do. A reviewer then holds it against that, with probes.",
  ),
  hint: defineOption("--hint TEXT", TEXT, "Guidance for every later turn. It also reopens a run that has finished."),
  tag: defineOption("--tag NAME", TEXT, "The tag of a Task Master file. Default: its current one, else master."),
  story: defineOption("--story ID", LIST, "Only this story. Repeatable."),
  dryRun: defineOption("--dry-run", SWITCH, "Show what would be done, and do nothing."),
  markdown: defineOption("--markdown", SWITCH, "As Markdown, for a pull request."),
  html: defineOption("--html FILE", TEXT, "Write it as one self-contained page, with each iteration's diff."),
  stat: defineOption("--stat", SWITCH, "Only the files, with their added and removed lines."),
  github: defineOption("--github", SWITCH, "For GitHub Actions: also annotate the lines, and write the job summary."),
  into: defineOption(
    "--into BRANCH",
    TEXT,
    "The branch to merge into. Default: the one that the run began on, if the remote has it, else the default branch.",
  ),
  asIs: defineOption(
    "--as-is",
    SWITCH,
    "Send the work as you have it now, with your own edits and commits. Never a secret.",
  ),
  detach: defineOption("--detach|--no-detach", SWITCH, "Return once the run has started. It outlives the terminal."),
  overnight: defineOption(
    "--overnight",
    SWITCH,
    "Short for --detach, --worktree, --auto, --fresh and the sandbox. Needs a budget.",
  ),
  follow: defineOption("--follow|-f", SWITCH, "Go on until the run stops, and exit with its code."),
  json: defineOption("--json", SWITCH, "Machine-readable output."),
  help: defineOption("--help|-h", SWITCH, "Show the command's options."),
  stopOnFailure: defineOption("--stop-on-failure", SWITCH, "Start no more stories once one is given up."),
  oneshot: defineOption("--oneshot", SWITCH, "The planner decides, and records its assumptions."),
  brainstorm: defineOption("--brainstorm", SWITCH, "You decide, one question at a time."),
  planOnly: defineOption("--plan-only", SWITCH, "Stop once the plan is written."),
  plan: defineOption("--plan FILE", TEXT, "Build an existing story file, with no planner."),
  base: defineOption(
    "--base REF",
    TEXT,
    "What to compare with. Default: where the branch left the default one, or HEAD on that one.",
  ),
  static: defineOption("--static", SWITCH, "Only read the change, and run nothing."),
  full: defineOption(
    "--full",
    SWITCH,
    "Run the tests on the base even if no test changed, and all the original tests if one did.",
  ),
  run: defineOption(
    "--run ID",
    TEXT,
    "Which run, by the start or end of its id. Default: the live one, else the latest.",
  ),
  host: defineOption(
    "--host NAME",
    chooseAmong(["opencode", "claude", "codex", "openclaw"]),
    "opencode (default), claude, codex or openclaw.",
  ),
  project: defineOption("--project", SWITCH, "Only for this project, in .opencode/."),
  commands: defineOption("--commands", SWITCH, "Also serve the tools behind /ralph-loop and /super-ralph."),
  file: defineOption("--file PATH", TEXT, "The story file. Default: prd.json."),
  title: defineOption("--title TEXT", TEXT, "The story's title."),
  description: defineOption("--description TEXT", TEXT, "What it is about."),
  priority: defineOption("--priority N", NUMBER, "Lower goes first."),
  criteria: defineOption("--criteria TEXT", LIST, "An acceptance criterion. Repeatable."),
  dependsOn: defineOption("--depends-on ID", LIST, "A story that must pass first. Repeatable."),
  targetFiles: defineOption("--target PATH", GLOBS, "A file that must change. Repeatable."),
  testWrites: defineOption("--no-test-writes|--test-writes", SWITCH, "The story may not touch tests."),
  passes: defineOption("--passes|--no-passes", SWITCH, "Mark the story done, or with --no-passes not done."),
};

type OptionValues<Table> = { [Name in keyof Table]?: Table[Name] extends Option<infer Value> ? Value : never };
export type Options = Partial<Pick<Settings, SettingName>> & OptionValues<typeof COMMAND_OPTIONS>;
export type OptionName = keyof Options;
export const OPTIONS: Record<OptionName, Option> = { ...SETTING_OPTIONS, ...COMMAND_OPTIONS };
export const SETTING_NAMES = Object.keys(SETTING_OPTIONS) as SettingName[];
export const BUDGETS = ["maxCost", "maxTokens", "maxTime"] as const;
/** The options that `prove` takes for its review. */
export const REVIEWER_OPTIONS: OptionName[] = [
  "runtime",
  "reviewRuntime",
  "agentCommand",
  "attach",
  "model",
  "reviewModel",
  "fallbackModels",
  "maxCost",
  "maxTokens",
  "maxTime",
  "turnTimeout",
  "probes",
  "auto",
  "sandboxAllow",
];
