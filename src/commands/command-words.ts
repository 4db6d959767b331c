// A lone word is more likely meant as a command than as a task. Starting an agent on it would cost money and edit files.

import { NeedsCommand } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";
import type { Place } from "../views/progress.ts";
import type { Command } from "./command.ts";
import { spellCommand } from "./help.ts";
import { findNearest } from "./suggest.ts";
import { COMMANDS, findCommand } from "./table.ts";

/** Each row has our closest commands, and then other programs' words for them. */
const SYNONYMS: [commands: string[], words: string][] = [
  [["pause", "cancel"], "stop halt kill abort quit exit end terminate interrupt suspend"],
  [["runs"], "list ls ps jobs history sessions"],
  [["logs"], "watch log tail follow attach wait"],
  [["status", "report"], "progress state info summary"],
  [["report", "pr"], "merge approve accept push"],
  [["resume"], "continue unpause restart retry"],
  [["", "stories run"], "start run loop"],
  [["undo", "rewind"], "revert rollback reset"],
  [["install", "stories init"], "init setup"],
  [["install"], "update upgrade"],
  [["doctor"], "config settings"],
  [["help"], "usage commands options man"],
  [["--version"], "version"],
  [["stories run"], "stories"],
];

const ONE_WORD = COMMANDS.flatMap(({ name }) => (/^\S+$/.test(name) ? name : []));

function spellSuggestion(name: string, place: Place): string {
  const command = findCommand(name);
  if (!command) return `ralph-loop ${name}`;
  return name ? spellCommand(command, place) : `${spellCommand(command, place)} <task>`;
}

/** Words that may follow a command, as in `stop all` or `logs 3`, without making it a task. */
const FILLER = /(\s+(all|now|it|the|ralph|loops?|runs?|jobs?|status|logs?|\d+))+$/i;

/** The commands that the text is, is a slip for, or is another program's name for. */
function findSimilarCommands(typed: string): string[] | undefined {
  if (/^\S*prd\S*\.json$/i.test(typed)) return ["stories run"];
  const word = typed.length < 100 ? typed.replace(FILLER, "").toLowerCase() : "";
  const synonym = SYNONYMS.find(([, words]) => words.split(" ").includes(word));
  if (synonym) return synonym[0];
  const slip = ONE_WORD.includes(word) ? word : findNearest(typed, [...ONE_WORD, "stories"]);
  return slip ? [slip] : undefined;
}

/**
 * Throws InputError with a suggestion if the text that `command` got as its task looks like a command. If no command
 * was named, any single lower-case word looks like one.
 */
export function refuseCommandWord(typed: string, command: Command, place: Place): void {
  const isLoneWord = command.name === "" && /^\p{Ll}[\p{Ll}-]*$/u.test(typed);
  const meant = findSimilarCommands(typed) ?? (isLoneWord ? ["help"] : undefined);
  if (!meant) return;
  const suggestion = meant.flatMap((name) => ['" or "', { command: spellSuggestion(name, place) }]).slice(1);
  const asTask = place === "shell" ? "put -- before it" : "put it in quotes";
  throw new NeedsCommand(
    `Unknown command "${toOneLine(typed, 100)}". Did you mean "`,
    ...suggestion,
    `"? To make it a task, ${asTask}.`,
  );
}
