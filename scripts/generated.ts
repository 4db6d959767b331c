import { existsSync, readFileSync } from "node:fs";
import { configJsonSchema } from "../src/commands/config.ts";
import { usageOf } from "../src/commands/help.ts";
import { OPTIONS, type OptionName, SETTING_NAMES } from "../src/commands/options.ts";
import { COMMANDS } from "../src/commands/table.ts";
import { listingOf, TOOLS } from "../src/commands/tools/index.ts";
import { openClawManifest } from "../src/hosts/openclaw/manifest.ts";

const row = (...cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
const code = (text: string): string => `\`${text}\``;
const prose = (text: string): string => text.replace(/<promise>|(?<![\w-])--[a-z-]+/g, code);
const flags = (name: OptionName): string =>
  OPTIONS[name].flags
    .map((flag, index) => code([flag, index === 0 && OPTIONS[name].value].filter(Boolean).join(" ")))
    .join(", ");

function tables(): Record<string, string[]> {
  const isSetting = (name: OptionName): boolean => SETTING_NAMES.some((setting) => setting === name);
  const own = (Object.keys(OPTIONS) as OptionName[]).filter((name) => !isSetting(name));
  const takers = (name: OptionName): string =>
    COMMANDS.filter(({ options }) => options.includes(name))
      .map((command) => command.name || "loop")
      .join(", ") || "all";
  return {
    commands: [
      row("In a shell", "In OpenCode", "Does"),
      "|---|---|---|",
      ...COMMANDS.map((command) =>
        row(code(usageOf(command, "shell")), command.slash ? code(`/${command.slash}`) : "", prose(command.summary)),
      ),
    ],
    settings: [
      row("Option", "Config key", "Meaning"),
      "|---|---|---|",
      ...SETTING_NAMES.map((name) => row(flags(name), code(name), prose(OPTIONS[name].help))),
    ],
    options: [
      row("Option", "For", "Meaning"),
      "|---|---|---|",
      ...own.map((name) => row(flags(name), takers(name), prose(OPTIONS[name].help))),
    ],
  };
}

/** By path from the repository's root. */
export function generatedFiles(): Record<string, string> {
  const file = new URL("../docs/reference.md", import.meta.url);
  const reference = Object.entries(tables()).reduce(
    (text, [name, rows]) =>
      text.replace(new RegExp(`(?<=<!-- ${name} -->\\n)[\\s\\S]*?(?=<!-- end -->)`), () => `${rows.join("\n")}\n`),
    existsSync(file) ? readFileSync(file, "utf8") : "",
  );
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  return {
    "ralph.schema.json": json(configJsonSchema()),
    "tools.json": json(TOOLS.map(listingOf)),
    "openclaw.plugin.json": json(openClawManifest()),
    "docs/reference.md": reference,
  };
}
