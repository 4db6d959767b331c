import { SANDBOXES, type SettingName, type Settings } from "../core/settings.ts";
import { RUNTIMES } from "../runtimes/registry.ts";
import {
  COUNT,
  COUNT_OR_NONE,
  DURATION,
  GLOBS,
  ISSUE,
  type Kind,
  LIST,
  MONEY,
  NUMBER,
  oneOf,
  orNone,
  PROMISE,
  SWITCH,
  TARGET,
  TEXT,
  TOKENS,
  URL_KIND,
  upTo,
} from "./kinds.ts";

interface Option<Value = unknown> extends Kind<Value> {
  /** The main flag, then its aliases. A flag that starts with --no- sets a switch to false. */
  flags: string[];
  /** How the value is shown in help. Switches have none. */
  value?: string;
  help: string;
}

const option = <Value>(spelling: string, kind: Kind<Value>, help: string): Option<Value> => {
  const [flags = "", value] = spelling.split(" ");
  return { ...kind, flags: flags.split("|"), value, help };
};

/** Options that can also be set in .opencode/ralph.json and in the plugin's options. */
export const SETTING_OPTIONS = {
  max: option(
    "--max|--max-iterations N",
    COUNT,
    "Worker turns at most. Default: 20 for a loop, otherwise only --attempts.",
  ),
  promise: option("--promise|--completion-promise TEXT", PROMISE, "The words inside <promise>. Default: DONE."),
  minimize: option("--minimize CMD", TEXT, "Make the number that CMD prints lower. Only tries that do so are kept."),
  maximize: option("--maximize CMD", TEXT, "The same for a number that should be higher."),
  metric: option("--metric NAME", TEXT, "Which of CMD's METRIC lines counts. time is its duration, in seconds."),
  target: option("--target N|N%", TARGET, "Stop at this value, or at this change from the start."),
  verify: option(
    "--verify CMD",
    LIST,
    "Must exit 0 before the work is accepted, beside the project's own checks. Repeatable.",
  ),
  detect: option("--no-detect|--detect", SWITCH, "Leave out the project's own tests, type checks and linters."),
  check: option("--no-verify", SWITCH, "Run no check, and prove nothing about the tests."),
  knownFailures: option(
    "--known-failures|--no-known-failures",
    SWITCH,
    "Let what failed at the start go on failing in --verify too, and accept a check that gives no evidence.",
  ),
  requireTests: option(
    "--require-tests|--no-require-tests",
    SWITCH,
    "A new or changed test must fail on the old code. Default: only in super.",
  ),
  checkEvery: option(
    "--check-every N",
    COUNT_OR_NONE,
    "Check after every Nth iteration that changed something; 0 is never. Default: 1 while that takes under a tenth of a turn.",
  ),
  review: option("--no-review|--review", SWITCH, "Skip the independent review."),
  probes: option("--no-probes|--probes", SWITCH, "Review by reading only: run none of the reviewer's scripts."),
  maxReviews: option("--max-reviews N", COUNT, "Fix rounds that a reviewer may ask for. Default: 5."),
  protect: option("--protect GLOB", GLOBS, "Paths that must not change. Repeatable."),
  allowTestChanges: option("--allow-test-changes", SWITCH, "Refuse no change to the tests; only list the findings."),
  fresh: option("--fresh|--no-fresh", SWITCH, "A new context each iteration, with a short hand-over."),
  maxCost: option("--max-cost USD", orNone(MONEY), "Budget in dollars, over all roles and subagents. none lifts it."),
  maxTokens: option("--max-tokens N", orNone(TOKENS), "Budget in tokens, cached ones included."),
  maxTime: option("--max-time TIME", orNone(DURATION), "Budget in running time, such as 2h."),
  turnTimeout: option("--turn-timeout TIME", DURATION, "Limit for one turn. Default: 30m."),
  silenceTimeout: option(
    "--silence-timeout TIME",
    DURATION,
    "An ACP agent that is silent for so long is taken to wait for its provider. Default: 5m.",
  ),
  verifyTimeout: option("--verify-timeout TIME", DURATION, "Limit for one check. Default: 10m."),
  askTimeout: option("--ask-timeout TIME", DURATION, "How long a question in OpenCode waits for you. Default: 2m."),
  stateFile: option("--state-file|--state PATH", TEXT, "Where the JSON state file goes."),
  state: option("--no-state", SWITCH, "Write no JSON state file."),
  model: option("--model NAME", TEXT, "The model; provider/model on OpenCode. Default: the session's."),
  reviewModel: option("--review-model NAME", TEXT, "The reviewer's and the judge's model."),
  lightModel: option("--light-model NAME", TEXT, "The model for the tester and for simple tasks."),
  fallbackModels: option(
    "--fallback-model NAME",
    LIST,
    "Takes over from a model that is limited, refused or keeps failing. Repeatable.",
  ),
  escalateModel: option(
    "--escalate-model NAME",
    TEXT,
    "Takes over a task that is about to stall, or has one attempt left.",
  ),
  agent: option("--agent NAME", TEXT, "The OpenCode agent that works. Default: the session's."),
  runtime: option(
    "--runtime NAME",
    oneOf(Object.keys(RUNTIMES)),
    `Who works: ${Object.keys(RUNTIMES).join(", ")}. The first is the default.`,
  ),
  reviewRuntime: option(
    "--review-runtime NAME",
    oneOf(Object.keys(RUNTIMES)),
    "Who reviews and judges. Default: the same.",
  ),
  agentCommand: option(
    "--agent-command CMD",
    TEXT,
    'Starts an agent that speaks the Agent Client Protocol, as "opencode acp" does.',
  ),
  sandbox: option(
    "--sandbox MODE",
    oneOf(SANDBOXES),
    "workspace-write confines the agent, the checks and the hooks. Default: none, but for Codex's own.",
  ),
  sandboxAllow: option(
    "--sandbox-allow PATH",
    LIST,
    "A path that the sandbox may write too, PATH:ro to only read it, or the name of a variable to keep. Repeatable.",
  ),
  worktree: option(
    "--worktree|--no-worktree",
    SWITCH,
    "Work and commit on a new branch, and leave your checkout alone.",
  ),
  attach: option("--attach URL", URL_KIND, "Use a running OpenCode server."),
  auto: option("--auto|--no-auto", SWITCH, "Approve what the host would ask about. Your denies still hold."),
  notify: option("--notify CMD", TEXT, "Runs when the run ends or pauses, with the status as JSON on standard input."),
  attempts: option("--attempts N", COUNT, "Attempts per story. Default: 3, or 6 in super."),
  parallel: option("--parallel N", upTo(32), "Stories at once, each in a worktree. Default: 1."),
  setup: option("--setup CMD", TEXT, "Readies a new worktree, such as npm ci."),
  commit: option("--no-commit|--commit", SWITCH, "Leave finished stories uncommitted."),
} satisfies Record<SettingName, Option>;

/** Options of one command. */
const COMMAND_OPTIONS = {
  promptFile: option("--prompt-file PATH", TEXT, "The task from a file; in a shell, - is standard input."),
  issue: option("--issue URL|N", ISSUE, "The task from a GitHub issue, through gh."),
  task: option("--task TEXT", TEXT, "What the change was to do. A reviewer then holds it against that, with probes."),
  hint: option("--hint TEXT", TEXT, "Guidance for every later turn. It also reopens a run that has finished."),
  tag: option("--tag NAME", TEXT, "The tag of a Task Master file. Default: its current one, else master."),
  story: option("--story ID", LIST, "Only this story. Repeatable."),
  dryRun: option("--dry-run", SWITCH, "Show what would be done, and do nothing."),
  markdown: option("--markdown", SWITCH, "As Markdown, for a pull request."),
  html: option("--html FILE", TEXT, "Write it as one self-contained page, with each iteration's diff."),
  stat: option("--stat", SWITCH, "Only the files, with their added and removed lines."),
  github: option("--github", SWITCH, "For GitHub Actions: also annotate the lines, and write the job summary."),
  into: option(
    "--into BRANCH",
    TEXT,
    "The branch to merge into. Default: the one that the run began on, if the remote has it, else the default branch.",
  ),
  asIs: option("--as-is", SWITCH, "Send the work as you have it now, with your own edits and commits. Never a secret."),
  detach: option("--detach|--no-detach", SWITCH, "Return once the run has started. It outlives the terminal."),
  overnight: option(
    "--overnight",
    SWITCH,
    "Short for --detach, --worktree, --auto, --fresh and the sandbox. Needs a budget.",
  ),
  follow: option("--follow|-f", SWITCH, "Go on until the run stops, and exit with its code."),
  json: option("--json", SWITCH, "Machine-readable output."),
  help: option("--help|-h", SWITCH, "Show the command's options."),
  stopOnFailure: option("--stop-on-failure", SWITCH, "Start no more stories once one is given up."),
  oneshot: option("--oneshot", SWITCH, "The planner decides, and records its assumptions."),
  brainstorm: option("--brainstorm", SWITCH, "You decide, one question at a time."),
  planOnly: option("--plan-only", SWITCH, "Stop once the plan is written."),
  plan: option("--plan FILE", TEXT, "Build an existing story file, with no planner."),
  base: option(
    "--base REF",
    TEXT,
    "What to compare with. Default: where the branch left the default one, or HEAD on that one.",
  ),
  static: option("--static", SWITCH, "Only read the change, and run nothing."),
  full: option("--full", SWITCH, "Run the tests on the base too, even if no test changed."),
  run: option("--run ID", TEXT, "Which run, by the start or end of its id. Default: the live one, else the latest."),
  host: option(
    "--host NAME",
    oneOf(["opencode", "claude", "codex", "openclaw"]),
    "opencode (default), claude, codex or openclaw.",
  ),
  project: option("--project", SWITCH, "Only for this project, in .opencode/."),
  commands: option("--commands", SWITCH, "Also serve the tools behind /ralph-loop and /super-ralph."),
  file: option("--file PATH", TEXT, "The story file. Default: prd.json."),
  title: option("--title TEXT", TEXT, "The story's title."),
  description: option("--description TEXT", TEXT, "What it is about."),
  priority: option("--priority N", NUMBER, "Lower goes first."),
  criteria: option("--criteria TEXT", LIST, "An acceptance criterion. Repeatable."),
  dependsOn: option("--depends-on ID", LIST, "A story that must pass first. Repeatable."),
  targetFiles: option("--target PATH", GLOBS, "A file that must change. Repeatable."),
  testWrites: option("--no-test-writes|--test-writes", SWITCH, "The story may not touch tests."),
  passes: option("--passes|--no-passes", SWITCH, "Mark the story done, or with --no-passes not done."),
};

type ValuesOf<Table> = { [Name in keyof Table]?: Table[Name] extends Option<infer Value> ? Value : never };
export type Options = Partial<Pick<Settings, SettingName>> & ValuesOf<typeof COMMAND_OPTIONS>;
export type OptionName = keyof Options;
export const OPTIONS: Record<OptionName, Option> = { ...SETTING_OPTIONS, ...COMMAND_OPTIONS };
export const SETTING_NAMES = Object.keys(SETTING_OPTIONS) as SettingName[];
/** Those that `prove` takes for its review. */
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
