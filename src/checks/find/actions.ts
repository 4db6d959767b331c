// What a command does in the end, once it is followed through the project's scripts.
import { posix } from "node:path";
import { joinPath } from "../../proof/settings/project.ts";
import { followCommand, type ScriptStep } from "../../proof/settings/scripts/follow.ts";
import { IMPLICIT_RECIPE } from "../../proof/settings/scripts/makefile.ts";
import { findTool } from "../../proof/settings/tools/registry.ts";
import type { Layout } from "./layout.ts";
import { LINTERS, type Linter } from "./linters.ts";

/** A program that a command runs. */
export interface ProgramCall {
  step: ScriptStep;
  /** The step's words, joined. */
  line: string;
  /** A `chore` checks nothing. A `build` or a measure of coverage may fail. What is `unknown` may be a test. */
  role: "tests" | "types" | "lint" | "build" | "chore" | "unknown";
  /** The name of a test runner, of a linter, or else of the program. */
  tool: string;
  linter?: Linter;
}

const CHORE =
  /^(?:echo|printf|true|false|:|exit|set|export|unset|sleep|rm|rimraf|del|del-cli|shx|premove|mkdir|mkdirp|cp|mv|ln|touch|chmod|cat|ls|pwd|date|which|command|type|tee|popd|trap|mktemp|clear|source|\.|codecov|coveralls|go tool cover)(?!\S)|^\w+=|^\S+ version$| --version$/;
const BUILD =
  /^(?:cc|gcc|g\+\+|clang\+*|cmake|javac|esbuild|rollup|webpack|tsup|tsdown|babel|swc|unbuild|protoc|prisma|c8|nyc|coverage)(?!\S)|^\S+ (?:build|generate|compile|clean|sync)(?!\S)/;
const REWRITES =
  / (?:--(?:fix|write|apply|auto-?correct|in-place|update-?[sS]napshots?)(?:-[\w-]+)?(?:=true)?|-w)(?!\S)|^(?:rubocop|standardrb) (?:.* )?-[aAx](?!\S)|^(?:go fmt|go mod tidy|pre-commit|prek|lint-staged|phpcbf|autopep8|autoflake|pyupgrade|yapf|cargo fix|dprint fmt|sed -i|git (?:add|commit|checkout|stash|reset|clean|push))(?!\S)|^\S+ (?:fix|fmt|format)(?!\S)/;
const WATCHES =
  / --watch(?:All)?(?:=true)?(?!\S)|^(?:nodemon|watchexec|ptw|vitest (?:watch|dev)|cargo watch|cypress open)(?!\S)|^vitest .*--ui\b|^ng test(?!.*--(?:no-watch|watch[= ]false))|^(?:jest|mocha|ava|vitest)\b.* -w(?!\S)(?! \d)/;
const REACHES_OUT =
  /^(?:docker|docker-compose|podman|kubectl|curl|wget|sudo|ssh|brew|apt|apt-get|rustup)(?!\S)|^(?:\S+ ){1,2}(?:install|publish|deploy|release|upload|audit)(?!\S)|^(?:npm ci|go get|uv sync)(?!\S)|^go run \S+@/;
const NEEDS_BROWSER =
  /^(?:playwright|cypress|karma|wdio|testcafe|nightwatch|ng test|wtr|web-test-runner)(?!\S)|--browser\b/;

/** Linters are known by their plain names, without a toolchain, a version or a folder. */
function spellPlainly([program = "", ...args]: readonly string[]): string {
  const name = posix.basename(program).replace(/(?<=.)@.*|\.phar$/, "");
  return [name, ...args.filter((word, index) => index > 0 || !word.startsWith("+"))].join(" ");
}

function toAction(step: ScriptStep): ProgramCall {
  const line = step.words.join(" ");
  const program = step.words[0] ?? "";
  if (CHORE.test(line)) return { step, line, role: "chore", tool: program };
  const plain = spellPlainly(step.words);
  for (const linter of LINTERS) {
    const tool = linter.command.exec(plain)?.[0];
    if (tool) return { step, line: plain, role: linter.kind, tool: tool.replace(/^ruff$/, "ruff check"), linter };
  }
  const known = findTool(step);
  if (known?.role === "tests") {
    // "the test runner" stands for several programs, which must be told apart here.
    const tool = known.name.startsWith("the ") ? program : known.name;
    return { step, line, role: "tests", tool };
  }
  const isBuild = program === IMPLICIT_RECIPE || BUILD.test(line);
  return { step, line, role: isBuild ? "build" : "unknown", tool: program };
}

/** What a command leads to. */
export interface CommandTrace {
  actions: ProgramCall[];
  /** The steps that only call scripts. */
  calls: ScriptStep[];
  /** The named scripts that are reached. */
  scripts: { file: string; name: string; folder: string }[];
}

async function follow(layout: Layout, command: string): Promise<CommandTrace> {
  const { steps, scripts } = await followCommand(command, layout);
  return {
    actions: steps.filter((step) => !step.isCall).map(toAction),
    calls: steps.filter((step) => step.isCall),
    scripts: scripts.flatMap(({ file, name, folder }) => (file && name ? [{ file, name, folder }] : [])),
  };
}

export function traceCommand(layout: Layout, command: string): Promise<CommandTrace> {
  return layout.remember(`trace ${command}`, () => follow(layout, command));
}

export function rewritesFiles({ line, linter }: ProgramCall): boolean {
  if (linter?.readsOnlyWith) return !linter.readsOnlyWith.test(line) || / --write(?!\S)/.test(line);
  return REWRITES.test(linter ? line.replace(/^biome format/, "biome") : line);
}

export const watches = ({ line }: ProgramCall): boolean => WATCHES.test(line);
/** Installs, publishes, or needs a container or the network. */
export const reachesOut = ({ line }: ProgramCall): boolean => REACHES_OUT.test(line);
export const needsBrowser = ({ line }: ProgramCall): boolean => NEEDS_BROWSER.test(line);
export const mayRunTests = ({ role }: ProgramCall): boolean => role === "tests" || role === "unknown";
/** Whether the command runs something that may be tests, and does not plainly throw its failure away. */
export const canFailTests = ({ actions }: CommandTrace): boolean =>
  actions.some((action) => mayRunTests(action) && !action.step.isSilenced);

/** Options whose value may be a path, but not one of the files that the tool checks. */
const NO_TARGET_OPTION = /^(?:--(?:ignore|exclude|deselect|cov|require|import|loader|reporter)[\w-]*|-r)$/;

/** The project's files and folders that the action's arguments name, from the work folder. A glob gives its folder. */
export function listTargets(layout: Layout, { step }: ProgramCall): string[] {
  const mayBePath = (word: string, index: number): boolean =>
    index > 0 && !/^-|^\/|\$/.test(word) && !NO_TARGET_OPTION.test(step.words[index - 1] ?? "");
  const withoutGlob = (word: string): string => word.replace(/[^/]*(?:[*{]|\.\.\.$).*/, "");
  const paths = step.words.filter(mayBePath).map((word) => joinPath(step.folder, withoutGlob(word)));
  const exists = (path: string): boolean => layout.paths.has(path) || layout.listFilesUnder(path).length > 0;
  return [...new Set(paths)].filter((path) => path !== step.folder && exists(path)).sort();
}
