// A lone word that looks like a command is probably a typo. Starting an agent on it would cost money and edit files.
import { NeedsCommand } from "../lib/errors.ts";
import type { Place } from "../views/progress.ts";
import { spelled } from "./help.ts";
import { nearest } from "./suggest.ts";
import { COMMANDS } from "./table.ts";

/** Other programs' words for our commands, after the commands that come closest. */
const SYNONYMS: [commands: string[], words: string][] = [
  [["pause", "cancel"], "stop halt kill abort quit exit end terminate interrupt suspend"],
  [["runs"], "list ls ps jobs history sessions"],
  [["logs"], "watch log logs tail follow attach wait"],
  [["status", "report"], "progress state info show summary"],
  [["resume"], "continue unpause restart retry"],
  [["", "stories run"], "start run loop"],
  [["undo", "rewind"], "revert rollback rewind reset"],
  [["install", "stories init"], "init setup"],
  [["install"], "update upgrade"],
  [["doctor"], "config settings"],
  [["help"], "usage commands options man"],
  [["--version"], "version"],
  [["stories run"], "stories"],
];

const ONE_WORD = COMMANDS.flatMap(({ name, onlyWith }) => (/^\S+$/.test(name) && !onlyWith ? name : []));

function spelling(name: string, place: Place): string {
  const command = COMMANDS.find((candidate) => candidate.name === name);
  if (!command) return `ralph-loop ${name}`;
  return name ? spelled(command, place) : `${spelled(command, place)} <task>`;
}

/** Words that may follow a command, as in `stop all` or `logs 3`, without making it a task. */
const FILLER = /(\s+(all|now|it|the|ralph|loops?|runs?|jobs?|status|logs?|\d+))+$/i;

/** Throws InputError with a suggestion if the text is a command, a slip for one, or another program's name for one. */
export function refuseCommandWord(typed: string, place: Place): void {
  const word = typed.length < 100 ? typed.replace(FILLER, "") : typed;
  const isStoryFile = /^\S*prd\S*\.json$/i.test(typed);
  const slip = isStoryFile ? "stories run" : word === typed && nearest(word, [...ONE_WORD, "stories"]);
  const meant = SYNONYMS.find(([, words]) => words.split(" ").includes(word.toLowerCase()))?.[0] ?? (slip && [slip]);
  if (!meant) return;
  const suggestion = meant.flatMap((name) => ['" or "', { command: spelling(name, place) }]).slice(1);
  const asTask = place === "shell" ? "put -- before it" : "put it in quotes";
  throw new NeedsCommand(
    `Unknown command "${typed}". Did you mean "`,
    ...suggestion,
    `"? To make it a task, ${asTask}.`,
  );
}
