// The scripts of the checks as they were, with the steps that the change added to prepare for them.
import * as z from "zod";
import { parseJson } from "../../../lib/json.ts";
import { splitCommands } from "../../../lib/shell-line.ts";
import { hasCheckName } from "../../paths.ts";
import type { Checks } from "../checks.ts";
import { iniSections } from "../parsers/ini.ts";
import { table } from "../parsers/settings.ts";
import { type Sides, within } from "../project.ts";
import type { Script } from "../scripts/callers.ts";
import { isCheck, rewritesTests, stepsOnlyIn } from "../scripts/compare.ts";
import { GLOBAL_LINE, readMakefile } from "../scripts/makefile.ts";
import type { Step } from "../scripts/reach.ts";
import { programFile, roleOf } from "../scripts/roles.ts";
import { packageScripts } from "../targets.ts";
import { TOOLS, toolOf } from "../tools/registry.ts";
import { withSections } from "./files.ts";

const manifest = z.looseObject({ scripts: table.catch({}) });

/** The new script's opening commands that the old one lacks, as long as they only prepare. */
function preparation(old: string, now: string, checking: ReadonlySet<string>): string {
  const commands = splitCommands(now);
  const end = commands.findIndex(
    ({ text, operator }) =>
      operator !== "&&" || checking.has(text) || /^(?:exit|exec|cd|export|set|trap|false)\b/.test(text),
  );
  return commands
    .slice(0, end)
    .filter(({ text }) => !old.includes(text))
    .map(({ text }) => `${text} && `)
    .join("");
}

function packageJson(
  { before, after }: Sides<string>,
  names: ReadonlySet<string>,
  checking: ReadonlySet<string>,
): string {
  const [old, json] = [packageScripts(before), parseJson(manifest, after)];
  if (!old || !json) return before;
  const scripts = { ...Object.fromEntries(old), ...json.scripts };
  for (const name of names) {
    const text = old.get(name);
    if (text === undefined) delete scripts[name];
    else scripts[name] = preparation(text, String(scripts[name]), checking) + text;
  }
  return `${JSON.stringify({ ...json, scripts }, null, 2)}\n`;
}

/** An old rule is written out at the end, with its variables filled in, and keeps the new prerequisites too. */
function makefile({ before, after }: Sides<string>, names: ReadonlySet<string>): string {
  const [old, now] = [readMakefile(before), readMakefile(after)];
  const dropped = new Set([...names].flatMap((name) => now.rules.get(name)?.recipeAt ?? []));
  const kept = now.lines.flatMap((line, index) => {
    if (dropped.has(index)) return line.startsWith("\t") ? [] : line.replace(/;.*/, "");
    return GLOBAL_LINE.test(line) ? [] : line;
  });
  const rules = [...old.rules].filter(([name]) => names.has(name) || (!now.rules.has(name) && !name.startsWith(".")));
  const written = rules.flatMap(([name, { needs, recipe }]) => [
    `${name}: ${needs.join(" ")}`,
    ...recipe.map((line) => `\t${line}`),
  ]);
  const phony = `.PHONY: ${[...names].filter((name) => !/[./]/.test(name)).join(" ")}`;
  const goal = old.defaultGoal ? [`.DEFAULT_GOAL := ${old.defaultGoal}`] : [];
  return [...kept, ...old.lines.filter((line) => GLOBAL_LINE.test(line)), ...goal, phony, ...written, ""].join("\n");
}

function restored(
  file: string,
  texts: Sides<string>,
  names: ReadonlySet<string>,
  checking: ReadonlySet<string>,
): string {
  if (file.endsWith("package.json")) return packageJson(texts, names, checking);
  if (/akefile$|\.mk$/.test(file)) return makefile(texts, names);
  if (!file.endsWith("tox.ini")) return texts.before;
  const commands = /^(?:commands|ignore_outcome)\s*=.*\n?(?:[ \t].*\n?)*/gm;
  const old = new Map(iniSections(texts.before));
  const sections = iniSections(texts.after).map(([name, text]) =>
    old.has(name)
      ? `${text.replace(commands, "").trimEnd()}\n${old.get(name)?.match(commands)?.join("") ?? ""}\n`
      : text,
  );
  return withSections(
    { before: texts.before, after: sections.join("") },
    (name) => names.has(name) && !texts.after.includes(`[${name}]`),
  );
}

/** Whether the project no longer depends on the program, so that the old step could not run. */
async function isUninstalled({ words: [program], folder }: Step, { projects }: Checks): Promise<boolean> {
  const dependency = new RegExp(`"${program?.replace(/[^\w-]/g, ".")}": *"[~^>=]*\\d`);
  const [before, after] = await Promise.all(
    [projects.before, projects.after].map((project) => project.read(within(folder, "package.json"))),
  );
  return dependency.test(before ?? "") && !dependency.test(after ?? "");
}

export async function earlierScripts(checks: Checks): Promise<Map<string, string | undefined>> {
  const { projects, changed, steps } = checks;
  // Variables such as PYTEST_ADDOPTS are part of what a step is told.
  const withOptions = (step: Step): Step => {
    const told = Object.entries(step.env).filter(
      ([name]) => /^(?:PATH|PYTHONPATH|NODE_OPTIONS)$/.test(name) || TOOLS.some((tool) => tool.optionsIn?.test(name)),
    );
    return { ...step, words: [...step.words, ...told.flat()] };
  };
  const [old, now] = [steps.before.map(withOptions), steps.after.map(withOptions)];
  const gained = stepsOnlyIn(now, old);
  const lost: Step[] = [];
  for (const step of stepsOnlyIn(old, now).filter(isCheck)) {
    const isReplaced =
      gained.some((other) => toolOf(other) && roleOf(other) === roleOf(step)) && (await isUninstalled(step, checks));
    if (!isReplaced) lost.push(step);
  }
  const tampering = gained.filter((step) => rewritesTests(step, projects.before.paths));
  const scripts: Script[] = [...lost.flatMap((step) => step.via), ...tampering.flatMap((step) => step.via.slice(-1))];
  const isOnTheWay = (call: Step): boolean =>
    steps.after.some(
      (step) =>
        toolOf(step) && step.via.length > call.via.length && call.words.includes(step.via[call.via.length]?.name ?? ""),
    );
  const checking = new Set(
    [...steps.after.filter((step) => toolOf(step) || (step.isCall && isOnTheWay(step))), ...tampering].map(
      (step) => step.text,
    ),
  );
  const earlier = new Map<string, string | undefined>();
  for (const file of new Set(
    scripts.flatMap((script) => (script.file && changed.has(script.file) ? script.file : [])),
  )) {
    const [before, after] = [await projects.before.read(file), await projects.after.read(file)];
    const names = new Set(scripts.flatMap((script) => (script.file === file ? (script.name ?? []) : [])));
    earlier.set(
      file,
      before === undefined || after === undefined ? before : restored(file, { before, after }, names, checking),
    );
  }
  // A new file, such as a GNUmakefile beside a Makefile, can take the place of an unchanged one.
  for (const { file } of lost.length > 0 ? checks.reaches.flatMap(({ after }) => after.scripts) : [])
    if (file && /akefile$/.test(file) && !projects.before.paths.has(file)) earlier.set(file, undefined);
  for (const step of steps.before) {
    const program = within(step.folder, programFile(step) ?? ".");
    if (!step.isCall && changed.has(program) && hasCheckName(program) && projects.before.paths.has(program))
      earlier.set(program, await projects.before.read(program));
  }
  return earlier;
}
