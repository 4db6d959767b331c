// Programs that run scripts which the project defines. Each caller says what one command leads to.
import { posix } from "node:path";
import picomatch from "picomatch";
import { readIni } from "../parsers/ini.ts";
import { settingsOf } from "../parsers/settings.ts";
import { isInside, type Project, within } from "../project.ts";
import type { ShellOptions } from "./commands.ts";
import { readMakeRules } from "./make-rules.ts";
import { packageScripts } from "./package-scripts.ts";

/** Text that one shell is given. */
interface Line extends ShellOptions {
  text: string;
  /** The program that runs the line is told to ignore its failure, as by a dash in a Makefile. */
  isIgnored?: boolean;
}

/** A script, a target or a file of commands. */
export interface Script {
  /** Undefined for commands that are given inline. */
  file: string | undefined;
  /** Undefined for a whole file. */
  name: string | undefined;
  folder: string;
  lines: Line[];
  /** The variables of the file that holds the script. */
  env?: Record<string, string>;
  /** A target's prerequisites. */
  needs?: string[] | undefined;
  /** The targets through which it is a prerequisite, from the outermost. */
  neededBy?: Script[];
}

/** Undefined if the command is not this caller's, or names a script that is not there. */
type Caller = (words: readonly string[], folder: string, project: Project) => Promise<Script[] | undefined>;

const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun|turbo|lerna)$/;
const FOLDER_OPTION = /^(?:--prefix|--cwd|--dir|-C)$/;
const PACKAGE_OPTION = /^(?:--workspace|-w|--filter|-F|--scope|workspace)$/;
const ALL_PACKAGES = /^(?:--workspaces|-ws|-r|--recursive|workspaces|turbo|lerna)$/;
const OWN_COMMAND = /^(?:install|ci|i|add|audit|pack|publish|link|ls|version)$/;
const SHELL = /^(?:(?:ba|z|da)?sh|source|\.)$/;

const inline = (folder: string, lines: Line[]): Script[] => [{ file: undefined, name: undefined, folder, lines }];
const quoted = (word: string): string => (/^[\w@%+=:,./*-]+$/.test(word) ? word : `'${word}'`);
const call = (...words: string[]): Line => ({ text: words.map(quoted).join(" ") });
const split = (words: readonly string[]): string[] =>
  words.flatMap((word) => /^(--[\w-]+)=(.*)/.exec(word)?.slice(1) ?? word);
const valuesAfter = (words: readonly string[], option: RegExp): string[] =>
  words.filter((_, index) => option.test(words[index - 1] ?? ""));

async function scriptsIn(project: Project, file: string): Promise<Map<string, string>> {
  return packageScripts((await project.read(file)) ?? "") ?? new Map();
}

/** The manifests that a package manager's options select. */
async function manifests(words: readonly string[], folder: string, project: Project): Promise<string[]> {
  const named = valuesAfter(words, PACKAGE_OPTION);
  const all = project
    .foldersWith(/^package\.json$/)
    .map((home) => `${home}/package.json`)
    .filter((path) => !/^\.\/|node_modules\//.test(path));
  const nested = all.filter((path) => isInside(path, folder) && posix.dirname(path) !== folder);
  if (named.length > 0) {
    const texts = await Promise.all(nested.map((path) => project.read(path)));
    const isNamed = (path: string, text = ""): boolean =>
      named.some((name) => path === within(folder, `${name}/package.json`) || text.includes(`"name": "${name}"`));
    return nested.filter((path, index) => isNamed(path, texts[index]));
  }
  if (words.some((word) => ALL_PACKAGES.test(word))) return nested.filter((path) => !/fixtures?\//.test(path));
  let home = within(folder, valuesAfter(words, FOLDER_OPTION)[0] ?? ".");
  while (home !== posix.dirname(home) && !project.paths.has(within(home, "package.json"))) home = posix.dirname(home);
  return [within(home, "package.json")];
}

const packageManager: Caller = async (typed, folder, project) => {
  // For pnpm, -w takes no package's name, and means the root.
  const words = split(typed.slice(0, typed.includes("--") ? typed.indexOf("--") : undefined)).filter(
    (word) => word !== "-w" || typed[0] !== "pnpm",
  );
  const [program = "", first] = words;
  const isNode = program === "node" && first === "--run";
  if (!isNode && (!PACKAGE_MANAGER.test(program) || (program === "bun" && first === "test"))) return undefined;
  const values = [...valuesAfter(words, FOLDER_OPTION), ...valuesAfter(words, PACKAGE_OPTION)];
  const plain = words.slice(1).filter((word) => !/^-|^(?:workspaces?|foreach)$/.test(word) && !values.includes(word));
  const isRun = /^run(?:-script)?$/.test(plain[0] ?? "");
  const given = plain[isRun ? 1 : 0];
  if (!given || (!isRun && OWN_COMMAND.test(given))) return undefined;
  const name = !isRun && /^(?:t|tst)$/.test(given) ? "test" : given;
  const rest =
    program === "npm"
      ? typed.slice(typed.includes("--") ? typed.indexOf("--") + 1 : typed.length)
      : typed.slice(typed.indexOf(given, 1) + 1);
  const args = rest.filter((word, index) => index > 0 || word !== "--");
  const scripts: Script[] = [];
  for (const file of await manifests(words, folder, project)) {
    const texts = await scriptsIn(project, file);
    if (!texts.has(name)) continue;
    for (const own of words.includes("--ignore-scripts") ? [name] : [`pre${name}`, name, `post${name}`]) {
      const text = texts.get(own);
      const line = [text, ...(own === name ? args.map(quoted) : [])].join(" ");
      if (text !== undefined) scripts.push({ file, name: own, folder: posix.dirname(file), lines: [{ text: line }] });
    }
  }
  if (scripts.length > 0 || words.includes("--if-present")) return scripts;
  // The other package managers start an installed program when there is no script of that name.
  return /^(?:pnpm|yarn|bun)$/.test(program) && name !== "test" ? inline(folder, [call(given, ...args)]) : undefined;
};

const scriptRunner: Caller = async ([program = "", ...args], folder, project) => {
  if (!/^(?:npm-run-all2?|run-[sp]|concurrently)$/.test(program)) return undefined;
  const names = [...(await scriptsIn(project, within(folder, "package.json"))).keys()];
  const tasks = args.filter(
    (word, index) => !word.startsWith("-") && !/^(?:-[nc]|--names)$/.test(args[index - 1] ?? ""),
  );
  const lines = tasks.flatMap((task) => {
    if (program === "concurrently" && !/^(?:npm|pnpm|yarn):/.test(task)) return { text: task };
    const [pattern = "", ...rest] = task.replace(/^(?:npm|pnpm|yarn):/, "").split(" ");
    const matches = pattern.includes("*") ? picomatch(pattern.replaceAll(":", "/")) : undefined;
    const called = matches ? names.filter((name) => matches(name.replaceAll(":", "/"))) : [pattern];
    return called.map((name) => call("npm", "run", name, ...rest));
  });
  return inline(folder, lines);
};

/** `nr` stands for the project's package manager, and pnpm takes a pattern for the names of scripts. */
const scriptShorthand: Caller = async ([program = "", ...args], folder, project) => {
  if (program === "nr") return inline(folder, [call("pnpm", "run", ...args)]);
  const pattern =
    program === "pnpm" ? args.map((word) => /^\/([\w:.*^$|-]+)\/$/.exec(word)?.[1]).find(Boolean) : undefined;
  if (!pattern || /(?<![\w.])\*/.test(pattern)) return undefined;
  const names = [...(await scriptsIn(project, within(folder, "package.json"))).keys()];
  return inline(folder, [call("run-p", ...names.filter((name) => new RegExp(pattern).test(name)))]);
};

function recipeAsShell(line: string, target: string): string {
  const command = line.replace(/^[@+\s-]+/, "").replace(/^\$\((?:info|warning) .*\)$/, "");
  return command.replace(/\$\$|\$@|\$\((\w+)\)/g, (found, name?: string) => {
    if (name) return `\${${name}}`;
    return found === "$@" ? target : "$";
  });
}

const make: Caller = async ([program = "", ...typed], start, project) => {
  if (!/^g?make$/.test(program)) return undefined;
  const args = split(typed);
  const folder = within(start, valuesAfter(args, /^(?:-C|--directory)$/)[0] ?? ".");
  const names = [...valuesAfter(args, /^(?:-f|--file)$/), "GNUmakefile", "makefile", "Makefile"];
  const file = names.map((name) => within(folder, name)).find((path) => project.paths.has(path));
  if (!file) return undefined;
  const own = (await project.read(file)) ?? "";
  const includes = [...own.matchAll(/^-?include +(.*)/gm)].flatMap(([, paths = ""]) => paths.match(/\S+/g) ?? []);
  const included = await Promise.all(includes.map((path) => project.read(within(folder, path))));
  const { rules, variables: env } = readMakeRules([own, ...included].join("\n"), args);
  const flags = ` ${env.SHELL ?? ""} ${env[".SHELLFLAGS"] ?? ""}`;
  const goals = args.filter(
    (word, index) => !/^-|=|^\d+$/.test(word) && !/^(?:-[Cf]|--directory|--file)$/.test(args[index - 1] ?? ""),
  );
  const scripts: Script[] = [];
  const seen = new Set<string>();
  const visit = (name: string, neededBy: Script[]): void => {
    if (seen.has(name)) return;
    seen.add(name);
    const rule = rules.get(name);
    const isPhony = rules.get(".PHONY")?.needs.includes(name) ?? false;
    // Make does nothing for a target that is a file and needs nothing.
    const isFile = !isPhony && !rule?.needs.length && project.paths.has(within(folder, name));
    const excused = rules.get(".IGNORE")?.needs;
    const isExcused = excused !== undefined && (excused.length === 0 || excused.includes(name));
    const recipe = isFile ? [] : (rule?.recipe ?? (isPhony ? [] : [`make-target ${quoted(name)}`]));
    const lines = recipe.map((line) => ({
      text: recipeAsShell(line, name),
      isIgnored: isExcused || /^[@+\s]*-/.test(line),
      flags,
    }));
    const script = { file, name, folder, lines, env, needs: rule?.needs, neededBy };
    for (const need of script.needs ?? []) visit(need, [...neededBy, script]);
    scripts.push(script);
  };
  const defaultGoal = env[".DEFAULT_GOAL"] ?? [...rules.keys()].find((name) => !/^\.|%/.test(name));
  for (const goal of goals.length > 0 ? goals : [defaultGoal ?? ""]) visit(goal, []);
  return scripts;
};

const just: Caller = async ([program, ...args], folder, project) => {
  const fileName = project.namesIn(folder).find((name) => /^\.?justfile$/i.test(name));
  if (program !== "just" || !fileName) return undefined;
  const file = within(folder, fileName);
  const recipes = [
    ...((await project.read(file)) ?? "").matchAll(/^@?([\w-]+)[^:\n]*:(?!=)([^#\n]*).*((?:\n+[ \t].*)*)/gm),
  ];
  const [, name, needs = "", body = ""] = recipes.find((recipe) => !args[0] || recipe[1] === args[0]) ?? [];
  if (!name) return undefined;
  const texts = body.trim().startsWith("#!") ? [body.trim()] : body.replace(/\\\n/g, " ").split("\n");
  const own = texts.map((text) => ({ text: text.replace(/^[\s@-]+/, ""), isIgnored: /^[\s@]*-/.test(text) }));
  const needed = (needs.match(/[\w-]+/g) ?? []).map((need) => call("just", need));
  return [{ file, name, folder, lines: [...needed, ...own] }];
};

const tox: Caller = async ([program, ...args], folder, project) => {
  const file = within(folder, "tox.ini");
  const text = program === "tox" ? await project.read(file) : undefined;
  if (text === undefined) return undefined;
  const sections = readIni(text);
  const listed = valuesAfter(args, /^-e$/)[0] ?? sections.tox?.envlist ?? sections.tox?.env_list ?? "py";
  const names = (listed.match(/[\w.-]+/g) ?? []).map((name) =>
    sections[`testenv:${name}`]?.commands ? `testenv:${name}` : "testenv",
  );
  const scripts = [...new Set(names)].flatMap((name): Script[] => {
    const { commands, ignore_outcome = "" } = { ...sections.testenv, ...sections[name] };
    const lines = commands
      ?.replace(/\\\n/g, " ")
      .split("\n")
      .map((line) => ({
        text: line
          .replace(/^(?:- *|[\w,!-]+: +)/, "")
          .replace(/\{posargs:?([^{}]*)\}/g, "$1")
          .replace(/\{env_?python\}/, "python"),
        isIgnored: line.startsWith("-") || /^true$/i.test(ignore_outcome),
      }));
    return lines ? [{ file, name, folder, lines }] : [];
  });
  return scripts.length > 0 ? scripts : undefined;
};

/** A nox session is read for its calls of `session.run` whose arguments are plain strings. */
const nox: Caller = async ([program, ...args], folder, project) => {
  const file = within(folder, "noxfile.py");
  const text = program === "nox" ? await project.read(file) : undefined;
  const wanted = valuesAfter(args, /^(?:-s|--sessions?)$/);
  const scripts = [...(text ?? "").matchAll(/^def (\w+)\(.*((?:\n+[ \t].*)*)/gm)].flatMap(
    ([, name = "", body = ""]) => {
      const lines = [...body.matchAll(/^\s*session\.run\(([^()]*)/gm)].map(([, list = ""]) => ({
        ...call(...Array.from(list.replace(/\w+=.*/s, "").matchAll(/["']([^"']*)["']/g), (match) => match[1] ?? "")),
        isIgnored: /success_codes=\[[^\]]*\b1\b/.test(list),
      }));
      return lines.length > 0 && (wanted.length === 0 || wanted.includes(name)) ? { file, name, folder, lines } : [];
    },
  );
  return scripts.length > 0 ? scripts : undefined;
};

/** Deno's tasks and Composer's scripts. */
const jsonTasks: Caller = async ([program, ...args], folder, project) => {
  const isDeno = program === "deno" && args[0] === "task";
  if (!isDeno && program !== "composer") return undefined;
  const name = args.find((word) => !/^(?:task|run|run-script)$|^-/.test(word));
  const fileName = project.namesIn(folder).find((it) => (isDeno ? /^deno\.jsonc?$/ : /^composer\.json$/).test(it));
  const file = within(folder, fileName ?? "");
  const settings = fileName ? await settingsOf(file, (await project.read(file)) ?? "") : [];
  const entries = settings?.filter(({ key }) => key === `${isDeno ? "tasks" : "scripts"}.${name}`) ?? [];
  const lines = entries.map(({ value }) => ({ text: value.replace(/^@php /, "php ").replace(/^@/, "composer ") }));
  return lines.length > 0 ? [{ file, name, folder, lines }] : undefined;
};

const shell: Caller = async (words, folder, project) => {
  const isExplicit = SHELL.test(words[0] ?? "");
  const start = isExplicit ? words.findIndex((word, index) => index > 0 && !/^[-+]|^pipefail$/.test(word)) : 0;
  const flags = ` ${words.slice(1, start).join(" ")}`;
  const [target = "", ...args] = words.slice(start);
  if (isExplicit && /(?<!\S)-[a-z]*c\b/.test(flags)) return inline(folder, [{ text: target, flags }]);
  const file = within(folder, target.replace(/^\$.*?[)}\w]\//, ""));
  const text = isExplicit || target.includes("/") ? await project.read(file) : undefined;
  if (text === undefined) return undefined;
  const isShell =
    isExplicit || /^#!.*\b(?:ba|z|da)?sh\b/.test(text) || (/\.(?:ba)?sh$/.test(file) && !text.startsWith("#!"));
  return isShell ? [{ file, name: undefined, folder, lines: [{ text, flags, args }] }] : undefined;
};

export const CALLERS: readonly Caller[] = [
  scriptShorthand,
  packageManager,
  scriptRunner,
  make,
  just,
  tox,
  nox,
  jsonTasks,
  shell,
];
