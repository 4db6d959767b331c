// Follows a check's command through the project's scripts to the programs that it runs.
import { type Project, within } from "../project.ts";
import { CALLERS, type Script } from "./callers.ts";
import { type Command, listCommands } from "./commands.ts";
import { readMakeRules } from "./make-rules.ts";
import { packageScripts } from "./package-scripts.ts";
import { unwrap } from "./wrappers.ts";

export interface Step extends Command {
  /** Where it runs. */
  folder: string;
  /** The scripts through which it is reached, from the outermost to the one that holds it. */
  via: Script[];
  /** It only leads to other steps, as `npm test` does. */
  isCall: boolean;
}

export interface Reach {
  steps: Step[];
  /** Also those that hold no step. */
  scripts: Script[];
}

const DEEPEST_CALL = 12;
const MOST_STEPS = 3000;
const USUAL_COMMANDS: [file: RegExp, command: string][] = [
  [/^(?:pyproject\.toml|pytest\.ini|setup\.(?:cfg|py)|tox\.ini|conftest\.py)$/, "python3 -m pytest"],
  [/^go\.mod$/, "go test ./..."],
  [/^Cargo\.toml$/, "cargo test"],
  [/^pom\.xml$/, "mvn test"],
  [/^build\.gradle(?:\.kts)?$/, "gradle test"],
];

export const isSameScript = (one: Script, other: Script): boolean => one.file === other.file && one.name === other.name;

export const isSameStep = (one: Step, other: Step): boolean =>
  one.folder === other.folder && one.words.join(" ") === other.words.join(" ");

async function listScript({ lines, env }: Script): Promise<Command[]> {
  const commands: Command[] = [];
  for (const { text, isIgnored = false, ...options } of lines)
    for (const command of await listCommands(text, options))
      commands.push({ ...command, env: { ...env, ...command.env }, ignored: command.ignored || isIgnored });
  return commands;
}

/** What stands for the checks when none is given. */
export async function usualCommands(project: Project): Promise<string[]> {
  const names = project.namesIn(".");
  const makefile = names.find((name) => /^(?:GNUm|[mM])akefile$/.test(name)) ?? "Makefile";
  return [
    ...(packageScripts((await project.read("package.json")) ?? "")?.has("test") ? ["npm test"] : []),
    ...(readMakeRules((await project.read(makefile)) ?? "").rules.has("test") ? ["make test"] : []),
    ...USUAL_COMMANDS.filter(([file]) => names.some((name) => file.test(name))).map(([, command]) => command),
  ];
}

export async function reachOf(command: string, project: Project): Promise<Reach> {
  const reach: Reach = { steps: [], scripts: [] };
  const isFolder = (folder: string): boolean => project.filesUnder(folder).length > 0;

  async function follow(script: Script, caller: Pick<Step, "via" | "env" | "ignored">): Promise<void> {
    const via = script.file === undefined ? caller.via : [...caller.via, ...(script.neededBy ?? []), script];
    if (script.file !== undefined) reach.scripts.push(script);
    let { folder } = script;
    for (const typed of await listScript(script)) {
      for (const { words, env } of unwrap({ words: typed.words, env: { ...caller.env, ...typed.env } })) {
        if (/^(?:cd|pushd)$/.test(words[0] ?? "")) {
          // The end of a subshell or of a recipe's line is not marked, so a folder is also looked for from the start.
          folder = [folder, script.folder].map((from) => within(from, words[1] ?? ".")).find(isFolder) ?? folder;
          continue;
        }
        const step = { ...typed, words, env, folder, via, ignored: typed.ignored || caller.ignored, isCall: false };
        let called: Script[] | undefined;
        if (via.length < DEEPEST_CALL && reach.steps.length < MOST_STEPS)
          for (const resolve of CALLERS) called ??= await resolve(words, folder, project);
        const fresh = called?.filter((next) => !via.some((outer) => isSameScript(outer, next)));
        reach.steps.push({ ...step, isCall: fresh !== undefined && fresh.length === called?.length });
        for (const next of fresh ?? []) await follow(next, step);
      }
    }
  }

  await follow(
    { file: undefined, name: undefined, folder: ".", lines: [{ text: command }] },
    { via: [], env: {}, ignored: false },
  );
  return reach;
}
