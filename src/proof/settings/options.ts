// A command's options as settings, so that one rule covers `--retry 2` and `retry: 2`.
import { splitCommands } from "../../lib/shell-line.ts";
import type { Setting } from "./parsers/settings.ts";
import type { Tool } from "./tool.ts";

const SWITCH = /^(?:-v+|-q+|--(?:run|ci|verbose|quiet|no-[\w-]+|passWithNoTests))$/;

export const splitWords = (text: string): string[] =>
  splitCommands(text.replace(/\s+/g, " ")).flatMap(({ words }) => words);

/** A word after an option is taken for its value, unless the option is known to have none. */
export function readOptionSettings(
  words: readonly string[],
  tool: Tool,
  place: Pick<Setting, "file" | "folder">,
): Setting[] {
  const settings: Setting[] = [];
  const add = (key: string, value: string): number => settings.push({ key, value, scope: "", ...place });
  for (let index = 0; index < words.length; index++) {
    const [word = "", next] = [words[index], words[index + 1]];
    const [, key, value] =
      /^(-[^=]+)=(.*)/s.exec(word) ?? /^(-[WAD])([a-z]+)$/.exec(tool.name === "Maven" ? "" : word) ?? [];
    const takesNext = next !== undefined && !next.startsWith("-") && !SWITCH.test(word) && !tool.switches?.test(word);
    if (word === "--" || word === "") continue;
    if (key) add(key, value ?? "");
    else if (!word.startsWith("-")) add("arguments", word);
    else add(word, takesNext ? (words[++index] ?? "") : "true");
  }
  // pytest's `-o name=value` overrides a setting of its file.
  return settings.flatMap((setting) => {
    const [, key, value = ""] =
      (/^(?:-o|--override-ini)$/.test(setting.key) && /^(\w+)=(.*)/.exec(setting.value)) || [];
    return key ? { ...setting, key, value } : setting;
  });
}
