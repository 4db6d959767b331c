// A command's options as settings, so that one rule covers `--retry 2` and `retry: 2`.
import { splitCommands } from "../../lib/shell-line.ts";
import type { Setting } from "./parsers/settings.ts";
import type { CheckTool } from "./tool.ts";

const SWITCH = /^(?:-v+|-q+|--(?:run|ci|verbose|quiet|no-[\w-]+|passWithNoTests))$/;

export const splitWords = (text: string): string[] =>
  splitCommands(text.replace(/\s+/g, " ")).flatMap(({ words }) => words);

/** `--name=value`, or an option such as `-Werror` that has its value joined to it. Maven's `-Dname` is a switch. */
function splitJoined(word: string, tool: CheckTool): { key: string; value: string } | undefined {
  const joined = tool.name === "Maven" ? null : /^(-[WAD])([a-z]+)$/.exec(word);
  const [, key, value = ""] = /^(-[^=]+)=(.*)/s.exec(word) ?? joined ?? [];
  return key ? { key, value } : undefined;
}

/** pytest's `-o name=value` overrides a setting of its file. */
function applyOverride(setting: Setting): Setting {
  if (!/^(?:-o|--override-ini)$/.test(setting.key)) return setting;
  const [, key, value = ""] = /^(\w+)=(.*)/.exec(setting.value) ?? [];
  return key ? { ...setting, key, value } : setting;
}

/** A word after an option is taken for its value, unless the option is known to have none. */
export function readOptionSettings(
  words: readonly string[],
  tool: CheckTool,
  place: Pick<Setting, "file" | "folder">,
): Setting[] {
  const settings: Setting[] = [];
  const add = (key: string, value: string): void => {
    settings.push({ key, value, scope: "", ...place });
  };
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    if (word === "--" || word === "") continue;
    const joined = splitJoined(word, tool);
    const next = words[index + 1];
    const isSwitch = SWITCH.test(word) || tool.switches?.test(word);
    if (joined) add(joined.key, joined.value);
    else if (!word.startsWith("-")) add("arguments", word);
    else if (isSwitch || next === undefined || next.startsWith("-")) add(word, "true");
    else {
      add(word, next);
      index++;
    }
  }
  return settings.map(applyOverride);
}
