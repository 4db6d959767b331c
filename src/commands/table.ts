import { InputError } from "../lib/errors.ts";
import { oneLine } from "../lib/text.ts";
import type { Host } from "../lifecycle/host.ts";
import type { Place } from "../views/progress.ts";
import type { Input } from "./arguments.ts";
import type { Command, Handler, Reply } from "./command.ts";
import { refuseExpandedGlob } from "./expanded-glob.ts";
import { showCommandHelp, showHelp, spelled } from "./help.ts";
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
const start = (): Promise<typeof import("./start.ts")> => import("./start.ts");
const resume = (): Promise<typeof import("./resume.ts")> => import("./resume.ts");
const steer = (): Promise<typeof import("./steer.ts")> => import("./steer.ts");
const history = (): Promise<typeof import("./history.ts")> => import("./history.ts");
const reading = (): Promise<typeof import("./reading.ts")> => import("./reading.ts");
const undo = (): Promise<typeof import("./undo.ts")> => import("./undo.ts");
const rewind = (): Promise<typeof import("./rewind.ts")> => import("./rewind.ts");
const pr = (): Promise<typeof import("./pr.ts")> => import("./pr.ts");
const stories = (): Promise<typeof import("./stories.ts")> => import("./stories.ts");
const install = (): Promise<typeof import("./install/index.ts")> => import("./install/index.ts");
const prove = (): Promise<typeof import("./prove/index.ts")> => import("./prove/index.ts");
const logs = (): Promise<typeof import("./logs.ts")> => import("./logs.ts");
const doctor = (): Promise<typeof import("./doctor.ts")> => import("./doctor.ts");

function from<Name extends string>(module: () => Promise<Record<NoInfer<Name>, Handler>>, name: Name): Command["load"] {
  return async () => (await module())[name];
}

/** `spelling` is the usage in a shell and, after a bar, the slash command: "hint <text> | /ralph-hint". */
function command(spelling: string, summary: string, options: OptionName[], load: Command["load"]): Command {
  const [usage = "", slash] = spelling.split(" | /");
  const [, name = "", takes] = /^(.*?) ?([<[].*)?$/.exec(usage) ?? [];
  const sameAs = options.find((option) => option === takes?.slice(1, -1));
  return { name, slash, takes, sameAs, summary, options, startsRun: options.includes("detach"), load };
}

const serveTools: Handler = async (input, host) => {
  await host.serveTools?.(input.options);
  return { text: "", json: {} };
};
const help: Handler = async (input, host) => showHelp(COMMANDS, input.text, host.place);

export const COMMANDS: Command[] = [
  command(
    "<task> | /ralph-loop",
    "Keep the agent at a task until it is done.",
    [...RUN, "promptFile", "issue"],
    from(start, "loop"),
  ),
  command("status | /ralph-status", "Show the live run, else the latest.", ["run"], from(history, "status")),
  command("hint <text> | /ralph-hint", "Give guidance to every later turn.", ["run"], from(steer, "hint")),
  command("pause | /ralph-pause", "Stop the run so that it can be resumed.", ["run"], from(steer, "pause")),
  command(
    "resume | /ralph-resume",
    "Continue a run that stopped short, with new limits if given.",
    [...RUN, "run", "hint"],
    from(resume, "resume"),
  ),
  command("cancel | /cancel-ralph", "End the run now, its turn and check included.", ["run"], from(steer, "cancel")),
  command(
    "stories run [file] | /ralph-stories",
    "Work through a story file (default prd.json).",
    [...RUN, "file", "tag", "story", "stopOnFailure"],
    from(start, "stories"),
  ),
  command("stories status [file]", "Show the stories and which is next.", ["file", "tag"], from(stories, "status")),
  command("stories init [project name]", "Create an empty story file.", ["file", "description"], from(stories, "init")),
  command("stories add <title>", "Add a story.", [...STORY, "title"], from(stories, "add")),
  command("stories edit <id>", "Change a story.", [...STORY, "title", "passes"], from(stories, "edit")),
  command(
    "super <request> | /super-ralph",
    "Plan, write tests first, build, debug and merge.",
    [...RUN, "promptFile", "issue", "oneshot", "brainstorm", "planOnly", "plan"],
    from(start, "superRalph"),
  ),
  {
    ...command(
      "prove",
      "Prove a change by anyone: its checks pass, no test was lost and, with --task, the task is met.",
      [...PROOF, "task", "promptFile", "issue", ...REVIEWER_OPTIONS],
      from(prove, "prove"),
    ),
    runsChecks: true,
  },
  command("logs", "Show what a terminal would have shown of the run.", ["run", "follow"], from(logs, "logs")),
  command("runs", "List this project's runs.", [], from(history, "runs")),
  command("report [run]", "Show a run's report.", ["run", "markdown", "html"], from(reading, "report")),
  command("show <n>", "Show iteration n: the agent's words, files, checks and review.", ["run"], from(reading, "show")),
  command("diff [n]", "Show iteration n's change, or the whole run's.", ["run", "stat"], from(reading, "diff")),
  command("undo <n>", "Take back iteration n; a second time, bring it back.", ["run"], from(undo, "undo")),
  command(
    "rewind <n>",
    "Make the files as they were after iteration n, or 0 for the start. `rewind back` takes that back.",
    ["run"],
    from(rewind, "rewind"),
  ),
  command(
    "pr",
    "Push the run's work, and open or update its pull request.",
    ["run", "into", "asIs", "dryRun"],
    from(pr, "pr"),
  ),
  command("install", "Register ralphproof in a host's config.", ["host", "project"], from(install, "install")),
  command("uninstall", "Remove it from there.", ["host", "project"], from(install, "uninstall")),
  command(
    "doctor",
    "Check the set-up.",
    ["runtime", "reviewRuntime", "agentCommand", "model", "reviewModel"],
    from(doctor, "doctor"),
  ),
  command(
    "mcp",
    "Serve the tools to an MCP client, over standard input and output.",
    [...SETTING_NAMES, "commands"],
    async () => serveTools,
  ),
  command("help [topic] | /ralph-help", "Show help: on commands, options, or one command.", [], async () => help),
];

export const listOptions = (command: Command): OptionName[] => [...command.options, "json", "help"];

/** Words that a command does not take may be a task that begins with the command's name. */
function refuseExtraWords(command: Command, text: string, place: Place): void {
  const takesOneWord = ["<n>", "[n]", "[run]"].includes(command.takes ?? "");
  const hasExtraWords = takesOneWord ? /\s/.test(text) : text !== "" && !command.takes;
  if (!hasExtraWords) return;
  const takes = command.takes ? `${command.takes} and options` : "options";
  const remedy = place === "shell" ? "To start a loop with these words, put them all in quotes." : "See /ralph-help.";
  throw new InputError(`${spelled(command, place)} takes only ${takes}, but got "${oneLine(text, 40)}". ${remedy}`);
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
    throw new InputError(`There is both "${oneLine(input.text, 40)}" and --${command.sameAs}. Give only one.`);
  refuseExtraWords(command, input.text, host.place);
  return (await command.load())({ ...input, options: withOvernight(input.options, command.name === "resume") }, host);
}
