import { type Input, readFlags, splitArgv } from "../../commands/arguments.ts";
import type { Command } from "../../commands/command.ts";
import { refuseCommandWord } from "../../commands/command-words.ts";
import { findNearest } from "../../commands/suggest.ts";
import { COMMANDS, findCommand, listOptions } from "../../commands/table.ts";
import { InputError } from "../../lib/errors.ts";

const ALL_OPTIONS = [...new Set(COMMANDS.flatMap(listOptions))];

function chooseCommand([first = "", second]: string[], wantsHelp: boolean): Command {
  const isOneWord = /^\S+$/.test(first);
  const command = isOneWord && (findCommand(`${first} ${second}`) ?? findCommand(first));
  if (command) return command;
  if (first === "stories" && !wantsHelp)
    throw new InputError("Say what to do with the stories: ralph-loop stories run, status, init, add or edit.");
  const loop = findCommand("");
  if (!loop) throw new Error("the command table has no loop");
  const isStoriesSlip = findCommand(`stories ${second}`) && findNearest(first, ["stories"]);
  if (isStoriesSlip && !wantsHelp) refuseCommandWord(first, loop, "shell");
  return loop;
}

/** Words after `--` are never a subcommand. */
export function readArgv(argv: readonly string[]): { command: Command; input: Input } {
  const { flags, words } = splitArgv(argv, ALL_OPTIONS);
  const leading = argv.includes("--") ? splitArgv(argv.slice(0, argv.indexOf("--")), ALL_OPTIONS).words : words;
  const wantsHelp = flags.some(({ flag }) => flag === "--help" || flag === "-h");
  const command = chooseCommand(leading, wantsHelp);
  const own = words.slice(command.name ? command.name.split(" ").length : 0);
  const text = own.join(" ");
  const isUnquoted = own.every((word) => !/\s/.test(word)) && leading.length === words.length;
  if (text && isUnquoted && command.options.includes("promptFile") && !wantsHelp)
    refuseCommandWord(text, command, "shell");
  return { command, input: { text, options: readFlags(flags, listOptions(command)), warnings: [], flags } };
}
