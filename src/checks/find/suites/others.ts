// The suites of the languages in which a manifest and a test file say all that is needed.
import { posix } from "node:path";
import * as z from "zod";
import { parseJson } from "../../../lib/json.ts";
import { mayRunTests, rewritesFiles, traceCommand, watches } from "../actions.ts";
import { spellPhp, spellRuby } from "../environments.ts";
import { keepOutermost, type Layout, listOwnFiles } from "../layout.ts";
import { quote, spellInFolder } from "../lines.ts";
import type { FoundCheck, Survey } from "../survey.ts";

interface Convention {
  name: string;
  manifest: RegExp;
  /** Matches a test file's path from the manifest's folder. */
  testFile: RegExp;
  /** One run also tests the projects in the folders below. */
  isRecursive?: boolean;
  /** The command, if it is not the name. */
  spell?(layout: Layout, folder: string): Promise<string | undefined>;
}

const RUBY_MANIFEST = /^(?:Gemfile|Rakefile|\.rspec|.*\.gemspec)$/;
const composerSchema = z.object({ scripts: z.object({ test: z.unknown().refine(Boolean) }) });

async function isTestScript(layout: Layout, folder: string, line: string): Promise<boolean> {
  const { actions, scripts } = await traceCommand(layout, spellInFolder(folder, line));
  return (
    scripts.length > 0 &&
    actions.some(mayRunTests) &&
    !actions.some((action) => watches(action) || rewritesFiles(action))
  );
}

async function spellMinitest(layout: Layout, folder: string): Promise<string | undefined> {
  if (layout.has(folder, "bin/rails")) return spellRuby(layout, folder, "rails test");
  if (/TestTask|task\W+test\b/.test(await layout.readIn(folder, "Rakefile")))
    return spellRuby(layout, folder, "rake test");
  // Tests in Ruby of a program in another language need that program built and installed.
  if (layout.listFilesUnder(posix.join(folder, "lib")).length === 0) return undefined;
  const requireAll = 'Dir["./test/**/{test_*,*_test}.rb"].each { |file| require file }';
  return spellRuby(layout, folder, `ruby -Ilib -Itest -e ${quote(requireAll)}`);
}

async function spellPhpTests(layout: Layout, folder: string): Promise<string | undefined> {
  const manifest = await layout.readIn(folder, "composer.json");
  if (parseJson(composerSchema, manifest) && (await isTestScript(layout, folder, "composer test")))
    return "composer test";
  if (manifest.includes('"pestphp/pest"')) return spellPhp(layout, folder, "pest");
  const hasSettings = layout.listNamesIn(folder).some((name) => /^phpunit\..*xml/.test(name));
  if (hasSettings) return spellPhp(layout, folder, "phpunit");
  return manifest.includes("phpunit") ? `${spellPhp(layout, folder, "phpunit")} tests` : undefined;
}

async function spellDenoTests(layout: Layout, folder: string): Promise<string | undefined> {
  if (await isTestScript(layout, folder, "deno task test")) return "deno task test";
  // Beside a package.json, a deno.json is often there only to publish the package.
  return layout.has(folder, "package.json") ? undefined : "deno test --allow-all";
}

async function spellDotnetTests(layout: Layout, folder: string): Promise<string> {
  const files = layout.listNamesIn(folder).filter((name) => /\.(?:slnx?|[cf]sproj)$/.test(name));
  const solution = files.filter((name) => name.includes(".sln")).sort((one, other) => one.length - other.length)[0];
  return files.length > 1 && solution ? `dotnet test ${quote(solution)}` : "dotnet test";
}

const CONVENTIONS: readonly Convention[] = [
  {
    name: "rspec",
    manifest: RUBY_MANIFEST,
    testFile: /^spec\/.*_spec\.rb$/,
    spell: async (layout, folder) => spellRuby(layout, folder, "rspec"),
  },
  {
    name: "minitest",
    manifest: RUBY_MANIFEST,
    testFile: /^test\/(?:.*\/)?(?:(?:test|spec)_(?!helper)[^/]*|[^/]*_test)\.rb$/,
    spell: spellMinitest,
  },
  {
    name: "php",
    manifest: /^composer\.json$|^phpunit\..*xml/,
    testFile: /Test\.php$|^tests?\/.*\.phpt?$/i,
    spell: spellPhpTests,
  },
  {
    name: "deno",
    manifest: /^deno\.jsonc?$/,
    testFile: /(?:^|[/._])test\.[cm]?[jt]sx?$/,
    isRecursive: true,
    spell: spellDenoTests,
  },
  {
    name: "dotnet",
    manifest: /\.slnx?$|Tests?\.[cf]sproj$/,
    testFile: /(?:Test|Spec)[^/]*\.[cf]sproj$|^tests?\/.*\.[cf]sproj$/i,
    isRecursive: true,
    spell: spellDotnetTests,
  },
  { name: "mix test", manifest: /^mix\.exs$/, testFile: /_test\.exs$/, isRecursive: true },
  { name: "swift test", manifest: /^Package\.swift$/, testFile: /^Tests\/.*\.swift$/ },
  {
    name: "dart",
    manifest: /^pubspec\.yaml$/,
    testFile: /^test\/.*_test\.dart$/,
    spell: async (layout, folder) =>
      /sdk: flutter/.test(await layout.readIn(folder, "pubspec.yaml")) ? "flutter test" : "dart test",
  },
  { name: "sbt test", manifest: /^build\.sbt$/, testFile: /(?:^|\/)src\/test\//, isRecursive: true },
  { name: "lein test", manifest: /^project\.clj$/, testFile: /^test\/.*\.cljc?$/ },
  {
    name: "zig build test",
    manifest: /^build\.zig$/,
    testFile: /\.zig$/,
    spell: async (layout, folder) =>
      /step\(\s*"test"/.test(await layout.readIn(folder, "build.zig")) ? "zig build test" : undefined,
  },
  { name: "stack test", manifest: /^stack\.yaml$/, testFile: /(?:^|\/)tests?\/.*\.hs$/, isRecursive: true },
  { name: "dune test --force", manifest: /^dune-project$/, testFile: /(?:^|\/)tests?\/dune$/, isRecursive: true },
  { name: "prove -lr t", manifest: /^(?:Makefile\.PL|Build\.PL|cpanfile|dist\.ini)$/, testFile: /^t\/.*\.t$/ },
];

/** Bats has no manifest, so its suites are found by their files alone. */
function findBatsSuites({ layout }: Survey): FoundCheck[] {
  const homes = ["test", "tests"].filter((home) => layout.listNamesIn(home).some((name) => name.endsWith(".bats")));
  return homes.map((home) => ({ folder: ".", name: `bats ${home}`, kind: "tests", line: `bats ${home}` }));
}

export async function findOtherSuites(survey: Survey): Promise<FoundCheck[]> {
  const { layout } = survey;
  const suites = findBatsSuites(survey);
  for (const { name, manifest, testFile, isRecursive, spell } of CONVENTIONS) {
    const projects = survey.findProjects(manifest);
    const folders = isRecursive ? keepOutermost(projects) : projects;
    for (const folder of folders) {
      const start = folder === "." ? 0 : posix.normalize(folder).length + 1;
      if (!listOwnFiles(layout, folder, folders).some((path) => testFile.test(path.slice(start)))) continue;
      const line = spell ? await spell(layout, folder) : name;
      if (line) suites.push({ folder, name, kind: "tests", line });
    }
  }
  return suites;
}
