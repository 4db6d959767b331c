import { InputError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";
import type { Host } from "../lifecycle/host.ts";
import type { Place } from "../views/progress.ts";
import type { Input } from "./arguments.ts";
import type { Command, Handler, Reply } from "./command.ts";
import { refuseExpandedGlob } from "./expanded-glob.ts";
import { adviseOnExtraWords, showCommandHelp, showHelp, spellCommand } from "./help.ts";
import { type OptionName, REVIEWER_OPTIONS, SETTING_NAMES } from "./options.ts";
import { withOvernight } from "./overnight.ts";

const RUN: OptionName[] = [...SETTING_NAMES, "overnight", "detach", "dryRun"];
const PROOF: OptionName[] = [
  "base",
  "verify",
  "detect",
  "static",
  "full",
  "knownFailures",
  "requireTests",
  "verifyTimeout",
  "github",
];
const STORY: OptionName[] = [
  "file",
  "description",
  "priority",
  "verify",
  "criteria",
  "dependsOn",
  "targetFiles",
  "testWrites",
];

const serveTools: Handler = async (input, host) => {
  await host.serveTools?.(input.options);
  return { text: "", json: {} };
};
const answerHelp: Handler = async (input, host) => showHelp(COMMANDS, input.text, host.place);

export const COMMANDS: Command[] = [
  {
    name: "",
    slash: "ralph-loop",
    takes: "<task>",
    summary: "Keep the agent at a task until it is done.",
    options: [...RUN, "promptFile", "issue"],
    startsRun: true,
    load: async () => (await import("./start.ts")).startLoop,
  },
  {
    name: "status",
    slash: "ralph-status",
    summary: "Show the live run, else the latest.",
    options: ["run"],
    load: async () => (await import("./history.ts")).showStatus,
  },
  {
    name: "hint",
    slash: "ralph-hint",
    takes: "<text>",
    summary: "Give guidance to every later turn.",
    options: ["run"],
    load: async () => (await import("./steer.ts")).sendHint,
  },
  {
    name: "pause",
    slash: "ralph-pause",
    summary: "Stop the run so that it can be resumed.",
    options: ["run"],
    load: async () => (await import("./steer.ts")).pause,
  },
  {
    name: "resume",
    slash: "ralph-resume",
    summary: "Continue a run that stopped short, with new limits if given.",
    options: [...RUN, "run", "hint"],
    startsRun: true,
    load: async () => (await import("./resume.ts")).resume,
  },
  {
    name: "cancel",
    slash: "cancel-ralph",
    summary: "End the run now, its turn and check included.",
    options: ["run"],
    load: async () => (await import("./steer.ts")).cancel,
  },
  {
    name: "stories run",
    slash: "ralph-stories",
    takes: "[file]",
    sameAs: "file",
    summary: "Work through a story file (default prd.json).",
    options: [...RUN, "file", "tag", "story", "stopOnFailure"],
    startsRun: true,
    load: async () => (await import("./start.ts")).startStories,
  },
  {
    name: "stories status",
    takes: "[file]",
    sameAs: "file",
    summary: "Show the stories and which is next.",
    options: ["file", "tag"],
    load: async () => (await import("./stories.ts")).showStories,
  },
  {
    name: "stories init",
    takes: "[project name]",
    summary: "Create an empty story file.",
    options: ["file", "description"],
    load: async () => (await import("./stories.ts")).init,
  },
  {
    name: "stories add",
    takes: "<title>",
    sameAs: "title",
    summary: "Add a story.",
    options: [...STORY, "title"],
    load: async () => (await import("./stories.ts")).add,
  },
  {
    name: "stories edit",
    takes: "<id>",
    summary: "Change a story.",
    options: [...STORY, "title", "passes"],
    load: async () => (await import("./stories.ts")).edit,
  },
  {
    name: "super",
    slash: "super-ralph",
    takes: "<request>",
    summary: "Plan, write tests first, build, debug and merge.",
    options: [...RUN, "promptFile", "issue", "oneshot", "brainstorm", "planOnly", "plan"],
    startsRun: true,
    load: async () => (await import("./start.ts")).startSuper,
  },
  {
    name: "prove",
    summary: "Prove a change by anyone: its checks pass, no test was lost and, with --task, the task is met.",
    options: [...PROOF, "task", "promptFile", "issue", ...REVIEWER_OPTIONS],
    runsChecks: true,
    load: async () => (await import("./prove/index.ts")).runProve,
  },
  {
    name: "logs",
    summary: "Show what a terminal would have shown of the run.",
    options: ["run", "follow"],
    load: async () => (await import("./logs.ts")).showLogs,
  },
  {
    name: "runs",
    summary: "List this project's runs.",
    options: [],
    load: async () => (await import("./history.ts")).listRuns,
  },
  {
    name: "report",
    takes: "[run]",
    sameAs: "run",
    summary: "Show a run's report.",
    options: ["run", "markdown", "html"],
    load: async () => (await import("./reading.ts")).showReport,
  },
  {
    name: "show",
    takes: "<n>",
    summary: "Show iteration n: the agent's words, files, checks and review.",
    options: ["run"],
    load: async () => (await import("./reading.ts")).showIteration,
  },
  {
    name: "diff",
    takes: "[n]",
    summary: "Show iteration n's change, or the whole run's.",
    options: ["run", "stat"],
    load: async () => (await import("./reading.ts")).showDiff,
  },
  {
    name: "undo",
    takes: "<n>",
    summary: "Take back iteration n; a second time, bring it back.",
    options: ["run"],
    load: async () => (await import("./undo.ts")).undo,
  },
  {
    name: "rewind",
    takes: "<n>",
    summary: "Make the files as they were after iteration n, or 0 for the start. `rewind back` takes that back.",
    options: ["run"],
    load: async () => (await import("./rewind.ts")).rewind,
  },
  {
    name: "pr",
    summary: "Push the run's work, and open or update its pull request.",
    options: ["run", "into", "asIs", "dryRun"],
    load: async () => (await import("./pr.ts")).openPullRequest,
  },
  {
    name: "install",
    summary: "Register ralphproof in a host's config.",
    options: ["host", "project"],
    load: async () => (await import("./install/index.ts")).install,
  },
  {
    name: "uninstall",
    summary: "Remove it from there.",
    options: ["host", "project"],
    load: async () => (await import("./install/index.ts")).uninstall,
  },
  {
    name: "doctor",
    summary: "Check the set-up.",
    options: ["runtime", "reviewRuntime", "agentCommand", "model", "reviewModel"],
    load: async () => (await import("./doctor.ts")).runDoctor,
  },
  {
    name: "mcp",
    summary: "Serve the tools to an MCP client, over standard input and output.",
    options: [...SETTING_NAMES, "commands"],
    load: async () => serveTools,
  },
  {
    name: "help",
    slash: "ralph-help",
    takes: "[topic]",
    summary: "Show help: on commands, options, or one command.",
    options: [],
    load: async () => answerHelp,
  },
];

export const findCommand = (name: string): Command | undefined => COMMANDS.find((command) => command.name === name);

export const findSlashCommand = (name: string): Command | undefined => COMMANDS.find(({ slash }) => slash === name);

export const listOptions = (command: Command): OptionName[] => [...command.options, "json", "help"];

/** Words that a command does not take may be a task that begins with the command's name. */
function refuseExtraWords(command: Command, text: string, place: Place): void {
  const takesOneWord = ["<n>", "[n]", "[run]"].includes(command.takes ?? "");
  const hasExtraWords = takesOneWord ? /\s/.test(text) : text !== "" && !command.takes;
  if (!hasExtraWords) return;
  const takes = command.takes ? `${command.takes} and options` : "options";
  const remedy = adviseOnExtraWords(place);
  throw new InputError(
    `${spellCommand(command, place)} takes only ${takes}, but got "${toOneLine(text, 40)}". ${remedy}`,
  );
}

/** In a shell the loop has no name, so a bare `--help` and `stories --help` arrive as the loop's. */
function answerHelpFlag(command: Command, text: string, place: Place): Reply {
  if (command.name || place !== "shell") return showCommandHelp(command, place);
  return showHelp(COMMANDS, text === "stories" ? text : "", place);
}

/** Runs a command, or shows its help. */
export async function runCommand(command: Command, input: Input, host: Host): Promise<Reply> {
  if (input.options.help) return answerHelpFlag(command, input.text, host.place);
  for (const flag of input.flags ?? []) refuseExpandedGlob(flag, input.text, host.directory);
  const twin = command.sameAs && input.options[command.sameAs];
  if (input.text && twin && twin !== input.text)
    throw new InputError(`There is both "${toOneLine(input.text, 40)}" and --${command.sameAs}. Give only one.`);
  refuseExtraWords(command, input.text, host.place);
  const options = withOvernight(input.options, command.name === "resume");
  const handle = await command.load();
  return handle({ ...input, options }, host);
}
