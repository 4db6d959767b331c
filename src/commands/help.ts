import { InputError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";
import type { Place } from "../views/progress.ts";
import type { Command, Reply } from "./command.ts";
import { groupOptions } from "./option-groups.ts";
import { OPTIONS, type OptionName } from "./options.ts";

type Row = [name: string, meaning: string];

const COLUMNS = 80;
const INTRO =
  "Keeps a coding agent at a task until your checks pass, on tests that it did not weaken, and a reviewer agrees.";

/** The first screen in a shell. It must fit in 45 lines, so it has shorter words than the tables of commands and options. */
const FIRST_SCREEN = `Examples:
  ralph-loop "Add a bulk discount"
  ralph-loop "Fix the failing tests" --verify "npm test"
  ralph-loop "Speed it up" --minimize "node bench.js" --metric time
  ralph-loop stories run plan.md --overnight --max-cost 10
  ralph-loop prove --base main

Start:
  <task>              Work on one task until it is proven done
  stories run [file]  Build a plan, one commit a story
  super <request>     Plan a large request, and build it tests first
  prove               Judge anybody's change; it needs no model
Steer:
  status, logs -f     See what the run is doing
  hint <text>         Guide every later turn
  pause, resume       Stop for now, and go on
  cancel              End the run
Afterwards:
  report, diff        Read the verdict and the change
  rewind <n>          Go back to the files of iteration n
  pr                  Open a pull request
Set up:
  install, doctor     Add the slash commands; check the set-up

Everyday options:
  --verify CMD        Must pass whole, beside the project's own checks
  --max N             Turns at most (20 in a loop)
  --max-cost USD      A budget; also --max-tokens N and --max-time 2h
  --overnight         Detached, on its own branch, in a sandbox; needs a budget
  --protect GLOB      Paths that must not change
  --runtime NAME      The agent: opencode (default), codex, claude and more
  --model NAME        Its model
  --dry-run           Show what would be done, and do nothing

The rest:
  ralph-loop help commands     Every command
  ralph-loop help options      Every option of a run, by purpose
  ralph-loop <command> --help  One command's options
  The manual is in the package's docs/ folder. Begin with recipes.md.`;

/** The options in a chat's short help. */
const CHAT_OPTIONS: OptionName[] = [
  "verify",
  "max",
  "promise",
  "review",
  "fresh",
  "protect",
  "maxCost",
  "maxTime",
  "auto",
  "model",
  "dryRun",
];

export function spellCommand(command: Command, place: Place): string {
  return place !== "shell" && command.slash ? `/${command.slash}` : `ralph-loop ${command.name}`.trim();
}

export const spellUsage = (command: Command, place: Place): string =>
  [spellCommand(command, place), command.takes].filter(Boolean).join(" ");

function describeOption(name: OptionName): Row {
  const { flags, value, help } = OPTIONS[name];
  return [[flags[0], value].filter(Boolean).join(" "), help];
}

function wrapWords(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
}

const measureNames = (rows: Row[]): number => Math.max(...rows.map(([name]) => name.length));

/** A chat wraps lines by itself, and its font may not keep columns. */
function listRows(rows: Row[], place: Place, nameWidth = measureNames(rows)): string {
  if (place !== "shell") return rows.map(([name, meaning]) => `${name}  ${meaning}`).join("\n");
  const indent = " ".repeat(nameWidth + 4);
  const layOut = ([name, meaning]: Row): string =>
    `  ${name.padEnd(nameWidth)}  ${wrapWords(meaning, COLUMNS - indent.length).join(`\n${indent}`)}`;
  return rows.map(layOut).join("\n");
}

const formatParagraph = (text: string, place: Place): string =>
  place === "shell" ? wrapWords(text, COLUMNS).join("\n") : text;

function listCommands(commands: readonly Command[], place: Place): string {
  const rows = commands.map((command): Row => {
    const inShell = [command.name, command.takes].filter(Boolean).join(" ");
    return [place === "shell" ? inShell : spellUsage(command, place), command.summary];
  });
  return listRows(rows, place);
}

function toReply(...paragraphs: string[]): Reply {
  const text = paragraphs.join("\n\n");
  return { text, json: { help: text } };
}

function showOverview(commands: readonly Command[], place: Place): Reply {
  if (place === "shell") return toReply(formatParagraph(INTRO, place), FIRST_SCREEN);
  const slashCommands = commands.filter(({ slash }) => slash);
  return toReply(
    INTRO,
    '  /ralph-loop Fix the failing tests --verify "npm test"',
    listCommands(slashCommands, place),
    `Options:\n${listRows(CHAT_OPTIONS.map(describeOption), place)}`,
    "Options go before or after the task. Add --help to a command for all of its options.",
  );
}

export function showCommandHelp(command: Command, place: Place): Reply {
  const names: OptionName[] = [...command.options, "json"];
  const nameWidth = measureNames(names.map(describeOption));
  const groups = groupOptions(names).map(
    ([title, group]) => `${title}:\n${listRows(group.map(describeOption), place, nameWidth)}`,
  );
  return toReply(`${spellUsage(command, place)}\n${formatParagraph(command.summary, place)}`, ...groups);
}

export const adviseOnExtraWords = (place: Place): string =>
  place === "shell" ? "To start a loop with these words, put them all in quotes." : "See /ralph-help.";

/** `topic` is empty, "commands", "options", a command's name, or the first word of several, as "stories" is. */
export function showHelp(commands: readonly Command[], topic: string, place: Place): Reply {
  if (topic === "") return showOverview(commands, place);
  const name = topic === "options" ? "" : topic;
  const command = commands.find((each) => each.name === name || each.slash === name.replace(/^\//, ""));
  if (command) return showCommandHelp(command, place);
  const family = commands.filter((each) => topic === "commands" || each.name.startsWith(`${topic} `));
  if (family.length > 0) return toReply(listCommands(family, place), "Add --help to a command for its options.");
  throw new InputError(
    `help takes only "commands", "options" or a command, but got "${toOneLine(topic, 40)}". ${adviseOnExtraWords(place)}`,
  );
}
