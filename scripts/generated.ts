import { readFileSync } from "node:fs";
import { buildConfigSchema } from "../src/commands/config-file.ts";
import { spellUsage } from "../src/commands/help.ts";
import { groupOptions } from "../src/commands/option-groups.ts";
import { OPTIONS, type OptionName, SETTING_NAMES } from "../src/commands/options.ts";
import { COMMANDS } from "../src/commands/table.ts";
import { describeTool, TOOLS } from "../src/commands/tools/index.ts";
import { buildOpenClawManifest } from "../src/hosts/openclaw/manifest.ts";
import { RUNTIMES } from "../src/runtimes/registry.ts";

const row = (...cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
const code = (text: string): string => `\`${text}\``;
const prose = (text: string): string => text.replace(/<promise>|(?<![\w-])--[a-z-]+/g, code);
const flags = (name: OptionName): string =>
  OPTIONS[name].flags
    .map((flag, index) => code([flag, index === 0 && OPTIONS[name].value].filter(Boolean).join(" ")))
    .join(", ");

const yesOrNo = (value: boolean | undefined): string =>
  value === undefined ? "if it reports it" : value ? "yes" : "no";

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
        row(code(spellUsage(command, "shell")), command.slash ? code(`/${command.slash}`) : "", prose(command.summary)),
      ),
    ],
    settings: [
      row("Option", "Config key", "Meaning"),
      "|---|---|---|",
      ...groupOptions(SETTING_NAMES).flatMap(([purpose, names]) => [
        row(`**${purpose}**`, "", ""),
        ...names.map((name) => row(flags(name), code(name), prose(OPTIONS[name].help))),
      ]),
    ],
    runtimes: [
      row(
        "`--runtime`",
        "Program",
        "Driven by",
        "Price",
        "Tokens",
        "Reviewer kept from writing by",
        "Own sandbox",
        "`--agent`, `--attach`",
      ),
      "|---|---|---|---|---|---|---|---|",
      ...Object.entries(RUNTIMES).map(([name, runtime]) =>
        row(
          ...[
            code(name),
            runtime.title,
            runtime.hasServer ? "its server" : runtime.takesCommand ? "ACP" : "a process a turn",
          ],
          ...[runtime.reportsPrice, runtime.reportsTokens].map(yesOrNo),
          ...[
            runtime.hasReadOnlyMode ? "its own mode" : "Ralph",
            yesOrNo(runtime.hasSandbox),
            yesOrNo(runtime.hasAgents && runtime.hasServer),
          ],
        ),
      ),
    ],
    options: [
      row("Option", "For", "Meaning"),
      "|---|---|---|",
      ...own.map((name) => row(flags(name), takers(name), prose(OPTIONS[name].help))),
    ],
  };
}

function withTables(path: string): string {
  return Object.entries(tables()).reduce(
    (text, [name, rows]) =>
      text.replace(new RegExp(`(?<=<!-- ${name} -->\\n)[\\s\\S]*?(?=<!-- end -->)`), () => `${rows.join("\n")}\n`),
    readFileSync(new URL(`../${path}`, import.meta.url), "utf8"),
  );
}

/** By path from the repository's root. */
export function generatedFiles(): Record<string, string> {
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  return {
    "ralph.schema.json": json(buildConfigSchema()),
    "tools.json": json(TOOLS.map(describeTool)),
    "openclaw.plugin.json": json(buildOpenClawManifest()),
    ...Object.fromEntries(["docs/reference.md", "docs/runtimes.md"].map((path) => [path, withTables(path)])),
  };
}
