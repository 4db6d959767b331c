// Linters that a project runs without naming them in a command: as pre-commit's hooks, or as a part of a build.
import * as z from "zod";
import { parseYaml } from "../../lib/yaml.ts";
import { isInside } from "../../proof/settings/project.ts";
import type { ProgramCall } from "./actions.ts";
import type { Layout } from "./layout.ts";
import { joinWords, spellInFolder } from "./lines.ts";

const hookSchema = z.object({
  id: z.string(),
  entry: z.string().optional(),
  args: z.array(z.coerce.string()).catch([]),
  files: z.string().catch(""),
  pass_filenames: z.boolean().catch(true),
  stages: z.array(z.string()).catch([]),
});
const preCommitSchema = z.object({ repos: z.array(z.object({ hooks: z.array(hookSchema).catch([]) })) });

/** pre-commit's own runs rewrite files and install from the network, so its well-known hooks are run directly. */
const HOOKS: Record<string, string> = {
  ruff: "ruff check",
  "ruff-check": "ruff check",
  "ruff-format": "ruff format --check",
  black: "black --check",
  isort: "isort --check",
  flake8: "flake8",
  mypy: "mypy",
  pyright: "pyright",
  "golangci-lint": "golangci-lint run",
};

/** For each kind of build: the word in its files that shows a linter, and the command for that linter alone. */
const BUILDS: { command: RegExp; files: string[]; linters: Record<string, string> }[] = [
  {
    command: /^gradlew? (?:.* )?(?:check|build)(?!\S)/,
    files: ["build.gradle", "build.gradle.kts"],
    linters: {
      spotless: "gradle spotlessCheck",
      "gradle.ktlint": "gradle ktlintCheck",
      detekt: "gradle detekt",
      checkstyle: "gradle checkstyleMain",
    },
  },
  {
    command: /^mvnw? (?:.* )?(?:verify|install)(?!\S)|^mvnw?(?: -\S+)*$/,
    files: ["pom.xml"],
    linters: { "spotless-maven-plugin": "mvn spotless:check", "maven-checkstyle-plugin": "mvn checkstyle:check" },
  },
  {
    command: /^rake(?: default| ci)?$/,
    files: ["Rakefile"],
    linters: { "RuboCop::RakeTask": "rubocop", "standard/rake": "standardrb" },
  },
];

/** The hook as a command that only reads. Empty for a hook that we do not know, or that is only run by hand. */
function spellHook({ id, entry, args, files, pass_filenames, stages }: z.infer<typeof hookSchema>): string[] {
  const line = entry?.replace(/\b(?:ruff format|black)(?!\S)/, "$& --check") ?? HOOKS[id];
  if (!line || stages.join() === "manual") return [];
  const options = args.filter((word) => !/^--.*fix/.test(word));
  const folder = /^\^?([\w/-]+?)\/?(?:\.\*.*)?$/.exec(files)?.[1] ?? ".";
  const takesFolder = pass_filenames && !/^(?:pyright|golangci)/.test(line);
  return [`${line} ${joinWords(takesFolder ? [...options, folder] : options)}`];
}

async function listHookCommands(layout: Layout, home: string, actions: readonly ProgramCall[]): Promise<string[]> {
  const text = await layout.readIn(home, ".pre-commit-config.yaml");
  const isCalled = actions.some(
    ({ line, step }) => /^(?:pre[-_]commit|prek) run\b/.test(line) && isInside(step.folder, home),
  );
  // The key `ci` holds the settings of the service pre-commit.ci.
  if (!text || (!isCalled && !/^ci:/m.test(text))) return [];
  const hooks = parseYaml(preCommitSchema, text)?.repos.flatMap((repo) => repo.hooks) ?? [];
  return hooks.flatMap(spellHook).map((line) => spellInFolder(home, line));
}

/** `actions` are all that CI and the project's scripts run. */
export async function listImpliedCommands(layout: Layout, actions: readonly ProgramCall[]): Promise<string[]> {
  const commands: string[] = [];
  for (const home of layout.findFoldersWith(/^\.pre-commit-config\.yaml$/))
    commands.push(...(await listHookCommands(layout, home, actions)));
  for (const { command, files, linters } of BUILDS) {
    const folders = actions.filter(({ line }) => command.test(line)).map(({ step }) => step.folder);
    for (const folder of new Set(folders)) {
      const text = await layout.readIn(folder, ...files);
      const shown = Object.entries(linters).filter(([word]) => text.includes(word));
      commands.push(...shown.map(([, line]) => spellInFolder(folder, line)));
    }
  }
  return commands;
}
