import { expect, test } from "vitest";
import { OPTION_GROUPS } from "../../src/commands/option-groups.ts";
import { OPTIONS, SETTING_NAMES } from "../../src/commands/options.ts";
import { COMMANDS, runCommand } from "../../src/commands/table.ts";
import { readArgv } from "../../src/hosts/cli/argv.ts";
import { ralph, scriptedHost } from "../support/in-process.ts";

const show = async (...args: string[]): Promise<string> => (await ralph(".", args)).text;
const findWideLines = (text: string) => text.split("\n").filter((line) => line.length > 80);

test("--help fits one screen of 45 lines and 80 columns", async () => {
  const text = await show("--help");
  expect(text.split("\n").length).toBeLessThanOrEqual(45);
  expect(findWideLines(text)).toEqual([]);
  expect(await show("help")).toBe(text);
});

test("the first screen names only commands and options that exist", async () => {
  const text = await show("--help");
  const flags = Object.values(OPTIONS).flatMap((option) => option.flags);
  expect(flags).toEqual(expect.arrayContaining(text.match(/--[a-z-]+/g)!));
  const rows = /^Start:[^]*?\n\n/m.exec(text)![0].match(/(?<=^ {2})\S.*?(?= {2})/gm)!;
  const names = rows.flatMap((row) => row.split(", ")).map((usage) => usage.replace(/ ?[<[-].*/, ""));
  expect(COMMANDS.map(({ name }) => name)).toEqual(expect.arrayContaining(names));
  for (const example of text.match(/(?<=^ {2}ralph-loop )[^<\n]*$/gm)!) {
    const words = example.match(/"[^"]*"|\S+/g)!.map((word) => word.replaceAll('"', ""));
    expect(() => readArgv(words)).not.toThrow();
  }
});

test.each(COMMANDS)("the help of `$name` has each of its options once, whole, within 80 columns", async (command) => {
  const text = await (command.name ? show(...command.name.split(" "), "--help") : show("help", "options"));
  const flags = [...command.options, "json"].map((name) => OPTIONS[name].flags[0]);
  expect(text.match(/(?<=^ {2})--[a-z-]+/gm)!.sort()).toEqual(flags.sort());
  for (const name of command.options) expect(text.replace(/\s+/g, " ")).toContain(OPTIONS[name].help);
  expect(findWideLines(text)).toEqual([]);
  expect(await show("help", "commands")).toContain(`\n  ${command.name}`.trimStart());
});

test("each setting has a purpose to be listed under", () => {
  expect(Object.values(OPTION_GROUPS).flat()).toEqual(expect.arrayContaining(SETTING_NAMES));
});

test("help takes a command or a family of them, and no other words", async () => {
  expect(await show("help", "stories", "run")).toBe(await show("stories", "run", "--help"));
  expect((await show("stories", "--help")).match(/^ {2}\w+ \w+/gm)).toEqual(
    ["run", "status", "init", "add", "edit"].map((verb) => `  stories ${verb}`),
  );
  await expect(show("help", "me", "fix", "it")).rejects.toThrow(/but got "me fix it". To start a loop/);
});

test("in a chat, /ralph-loop --help has the options that /ralph-help leaves out", async () => {
  const host = { ...scriptedHost(".", {}).host, place: "opencode" };
  const answer = async (slash: string, options: object) => {
    const command = COMMANDS.find((each) => each.slash === slash);
    return (await runCommand(command, { text: "", options, warnings: [] }, host)).text;
  };
  expect(await answer("ralph-help", {})).toMatch(/\/cancel-ralph[^]*--verify CMD/);
  expect(await answer("ralph-loop", { help: true })).toMatch(
    /^\/ralph-loop <task>[^]*Review:\n--no-review[^]*--minimize/,
  );
});
