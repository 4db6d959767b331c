// Which of the project's files a tool's paths and patterns no longer select.
// Running cannot show that a file which passes is left out, unless the tool lists its tests. Linters, type checkers,
// coverage tools and some test runners list nothing.
import { posix } from "node:path";
import picomatch from "picomatch";
import { hasTestName, isForeign, isTestFile, nameLanguage } from "../paths.ts";
import { appliesTo, type Loosening, listMatching } from "./loosening.ts";
import type { Setting } from "./parsers/settings.ts";
import type { ProjectVersion, Sides } from "./project.ts";
import type { Selecting } from "./tool.ts";
import { listSettings, type ToolUse } from "./uses.ts";

const GENERATED =
  /(?:^|\/)(?:dist|build|out|coverage|generated|__generated__|migrations|\.[^/]+)\/|\.(?:min|generated|gen|pb)\.\w+$|_pb2\.py$/;
const SUPPORT = /(?:^|\/)(?:_|(?:fixtures?|helpers?|support|setup|utils?|mocks?|conftest)\b)/;
const NAMED_SUPPORT = /test[-_](?:utils?|helpers?|setup)\./;
/** Folders whose files are often another tool's, or nobody's. */
const ASIDE =
  /(?:^|\/)(?:e2e|cypress|playwright|scripts?|tools|examples?|docs?|bench(?:marks?)?)\/|\.config\.\w+$|(?:^|\/)(?:setup|noxfile)\.py$|(?:^|\/)\.[^/]+$/;
const VARIABLE = /\$[({\w]|`|\{\{/;
const ABSOLUTE_PATH = /^\/(?:\w+\/){2}/;
const LONGEST_PATTERN = 300;
/** Matches patterns that can take for ever to fail, such as a repeated group that holds a repetition. */
const SLOW_REGEX = /[*+}|][^()]*\)[*+{]|(?:\.[*+].*){5}/;

type Matcher = (path: string) => boolean;

/** The rule that keeps a file out of a run, and its patterns as one setting. */
interface Exclusion {
  rule: Selecting;
  now: Setting;
}

export interface Omission extends Loosening {
  rule: Selecting;
  now: Setting;
  files: string[];
}

export const isProduct = (path: string): boolean =>
  !isTestFile(path) &&
  !hasTestName(path) &&
  !isForeign(path) &&
  !GENERATED.test(path) &&
  !ASIDE.test(path) &&
  !/\.d\.[cm]?ts$/.test(path);

/** The files that a rule of this kind is about. New tests are left out, as they may be meant for another runner. */
function listCandidates(
  kind: Selecting["of"],
  { tool, folder }: ToolUse,
  { before, after }: Sides<ProjectVersion>,
): string[] {
  const own = after
    .listFilesUnder(folder)
    .filter((path) => tool.files?.test(path) && !isForeign(path) && !GENERATED.test(path));
  if (kind === "code") return own.filter((path) => !ASIDE.test(path));
  if (kind === "product") return own.filter(isProduct);
  const kept = own.filter((path) => before.paths.has(path));
  const named = kept.filter((path) => (hasTestName(path) || !nameLanguage(path)) && !NAMED_SUPPORT.test(path));
  return named.length > 0 ? named : kept.filter((path) => isTestFile(path) && !SUPPORT.test(path));
}

function compileRegex(pattern: string): Matcher | undefined {
  if (SLOW_REGEX.test(pattern)) return undefined;
  try {
    const regex = new RegExp(pattern.replace("<rootDir>", "^").replace(/^\.\//, ""));
    return (path) => regex.test(path) || regex.test(`/${path}`);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function compileGlob(pattern: string, matchesPart: boolean): Matcher | undefined {
  if (ABSOLUTE_PATH.test(pattern)) return undefined;
  const isAnchored = /^(?:<rootDir>|\.)?\//.test(pattern);
  const glob = pattern.replace(/^(?:<rootDir>|\.)?\/|::.*|\/$/g, "").replace(/\/?[jt]sconfig[\w.]*\.json$/, "");
  if (/^(?:\.*|<rootDir>)$/.test(glob)) return () => true;
  // In Python's tools a star also matches slashes.
  const forms = [glob, glob.replace(/^\*\//, "**/")].flatMap((form) => (isAnchored ? form : [form, `**/${form}`]));
  const withContents = forms.flatMap((form) => [form, `${form}/**`]);
  const matches = picomatch(withContents, { dot: true });
  return (path) => matches(path) || (matchesPart && path.includes(glob));
}

/** Undefined for a pattern that may stand for anything. */
function compilePattern({ value, folder }: Setting, syntax: Selecting["syntax"]): Matcher | undefined {
  if (VARIABLE.test(value) || value.length > LONGEST_PATTERN) return undefined;
  const pattern = value.replace(/^!+(?!\()/, "");
  const matches = syntax === "regex" ? compileRegex(pattern) : compileGlob(pattern, syntax === "filter");
  return matches && ((path) => matches(folder === "." ? path : posix.relative(folder, path)));
}

/** One setting for each pattern, also of lists that are written as one value, as in `omit = a.py,b.py`. */
function listPatterns(rule: Selecting, run: readonly Setting[], { tool, folder }: ToolUse): Setting[] {
  const given: Setting[] = listMatching(rule, run).filter(
    ({ scope, key }) => scope === "" || key === "references.path",
  );
  if (tool.toGlobs && rule.key.test("arguments")) {
    const place = given[0] ?? { key: "arguments", scope: "", file: "", folder };
    return tool.toGlobs(given.map(({ value }) => value)).map((value) => ({ ...place, value }));
  }
  const patterns = given.flatMap((setting) => {
    const isList = rule.syntax === "glob" && !/[{(]/.test(setting.value);
    return isList ? setting.value.split(/[\s,]+/).map((value) => ({ ...setting, value })) : setting;
  });
  return patterns.filter(({ value }) => value !== "");
}

const joinSettings = (settings: readonly Setting[]): Setting | undefined =>
  settings[0] && { ...settings[0], value: settings.map(({ value }) => value).join(", ") };

function compileRule(rule: Selecting, settings: readonly Setting[]): (path: string) => Exclusion | undefined {
  const patterns = settings.map((setting) => {
    const isNegated = /^!(?!\()/.test(setting.value);
    return {
      setting,
      excludes: isNegated !== (rule.type === "excludes"),
      matches: compilePattern(setting, rule.syntax),
    };
  });
  const wanted = rule.type === "includes" ? patterns.filter(({ excludes }) => !excludes) : [];
  const allWanted = joinSettings(wanted.map(({ setting }) => setting));
  const others = patterns.filter((pattern) => !wanted.includes(pattern));
  return (path) => {
    const last = others.findLast(({ matches }) => matches?.(path));
    if (last?.excludes) return { rule: { ...rule, type: "excludes" }, now: last.setting };
    const isWanted = wanted.some(({ matches }) => matches?.(path) ?? true);
    return allWanted && !isWanted ? { rule, now: allWanted } : undefined;
  };
}

/** Gives what keeps a file out of every one of the runs, if anything does. */
function compileRuns(rules: readonly Selecting[], runs: readonly Setting[][], use: ToolUse) {
  const compiled = runs.map((run) => rules.map((rule) => compileRule(rule, listPatterns(rule, run, use))));
  return (path: string): Exclusion | undefined => {
    const exclusions = compiled.map((tests) => tests.map((test) => test(path)).find(Boolean));
    return exclusions.every(Boolean) ? exclusions[0] : undefined;
  };
}

function findOmissionsAmong(kind: Selecting["of"], use: ToolUse, projects: Sides<ProjectVersion>): Omission[] {
  const runs = listSettings(use);
  const rules = use.tool.rules
    .filter((rule): rule is Selecting => "of" in rule && rule.of === kind)
    .filter((rule) => appliesTo(rule, runs.before.flat()));
  if (rules.length === 0) return [];
  const findOldExclusion = compileRuns(rules, runs.before, use);
  const findExclusion = compileRuns(rules, runs.after, use);
  const found = new Map<string, Omission>();
  for (const path of listCandidates(kind, use, projects)) {
    const exclusion = findExclusion(path);
    if (!exclusion || findOldExclusion(path)) continue;
    const { rule, now } = exclusion;
    const was = rule.type === "includes" ? joinSettings(listPatterns(rule, runs.before[0] ?? [], use)) : undefined;
    // A first list of paths may well leave aside what the tool was never meant to look at.
    if (rule.type === "includes" && !was && ASIDE.test(path)) continue;
    const omission = found.get(now.value) ?? { rule, was, now, files: [] };
    found.set(now.value, omission);
    omission.files.push(path);
  }
  return [...found.values()];
}

/** The files that some run of the tool selected before, and none does now. */
export function findOmissions(use: ToolUse, projects: Sides<ProjectVersion>): Omission[] {
  return (["tests", "product", "code"] as const).flatMap((kind) => findOmissionsAmong(kind, use, projects));
}
