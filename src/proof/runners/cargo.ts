// Cargo. A wrapper on PATH keeps its output, in which a heading names each target before that target's tests.
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { toPrintable } from "../../lib/text.ts";
import type { TestResult } from "../ledger.ts";
import { type RecordSet, readRecordSets } from "./record-sets.ts";
import { type CheckOutput, describeEarlyStop, type Listing, type Runner } from "./runner.ts";

const runner = "cargo";

const metadataSchema = z.object({
  workspace_root: z.string(),
  packages: z.array(
    z.object({
      name: z.string(),
      targets: z.array(
        z.object({
          name: z.string(),
          kind: z.array(z.string()),
          src_path: z.string(),
          test: z.boolean().catch(true),
          doctest: z.boolean().catch(true),
        }),
      ),
    }),
  ),
});
type Metadata = z.infer<typeof metadataSchema>;

const HEADING =
  /^(?= +(?:Running (?:.*\(.*-[0-9a-f]{16}(?:\.\w+)?\)|`(?!.*--crate-name ).*deps[\\/]\w+-[0-9a-f]{16}.*`)|Doc-tests \S+)$)/m;
const PLAN = /^(?=running \d+ tests?$)/m;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured/m;
/** What a test prints can come between the parts of this line. */
const RESULT = /test (\S+(?: - .*?)?) +\.\.\. ?(ok$|FAILED|ignored)?/gm;
const DOC_TEST = /^(.+?) - (.*?) ?\((line \d+)\)/;

interface Target {
  scope?: string | undefined;
  /** The crate's top file. */
  source?: string | undefined;
}

/** Returns a function to call with each heading in turn. */
function createTargetFinder(metadata: Metadata | undefined): (heading: string) => Target {
  const unused = (metadata?.packages ?? [])
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap(({ name: owner, targets }) => targets.map((target) => ({ owner, ...target })));
  let lastOwner: string | undefined;
  return (heading) => {
    const documented = /Doc-tests (\S+)/.exec(heading)?.[1];
    if (documented) return { scope: `${documented.replaceAll("-", "_")} doc` };
    const crate = /(\w+)-[0-9a-f]{16}\b(?!.*deps[\\/])/.exec(heading)?.[1];
    const path = /Running (?:unittests )?([^`]+?) \(/.exec(heading)?.[1] ?? "";
    const fitting = unused.filter(
      ({ name, src_path }) => name.replaceAll("-", "_") === crate && src_path.endsWith(path),
    );
    // Packages may have targets of one name, and Cargo goes through them package by package.
    const target = fitting.find(({ owner }) => owner === lastOwner) ?? fitting[0];
    if (!target) return { scope: crate };
    unused.splice(unused.indexOf(target), 1);
    lastOwner = target.owner;
    const kind = target.kind.find((name) => /^(bin|test|example|bench)$/.test(name));
    return { scope: kind ? `${target.owner} ${kind} ${target.name}` : `${target.owner} lib`, source: target.src_path };
  };
}

/** The file of the innermost module that has one. */
function createFileFinder(evidence: CheckOutput): (source: string, modules: string[]) => string {
  const known = new Map<string, string>();
  return function find(source, modules): string {
    if (modules.length === 0) return source;
    const path = join(dirname(source), ...modules);
    const key = `${source} ${path}`;
    const file =
      known.get(key) ??
      [`${path}.rs`, join(path, "mod.rs")].find((name) => evidence.read(name) !== undefined) ??
      find(source, modules.slice(0, -1));
    known.set(key, file);
    return file;
  };
}

type Place = (name: string) => Omit<TestResult, "outcome">;

/** `output` begins with "running N tests". */
function readProgram(output: string, { scope, source }: Target, place: Place): Listing {
  const [progress = "", ...details] = output.split(/^(?:failures|successes):$/m);
  const messages = new Map(
    details
      .flatMap((part) => part.split(/^---- /m).slice(1))
      .map((part) => [part.slice(0, part.indexOf(" stdout ----")), part.slice(part.indexOf("\n"))]),
  );
  const failedNames = new Set(
    /^failures:\n((?: {4}.*\n)+)\ntest result/m
      .exec(output)?.[1]
      ?.split("\n")
      .map((name) => name.trim()),
  );
  const summary = SUMMARY.exec(output)?.slice(1).map(Number);
  const onlyCompiled: TestResult[] = [];
  const tests = [...progress.matchAll(RESULT)].flatMap(([, label = "", word]): TestResult[] => {
    const name = label.replace(/ - (should panic|compile fail|compile)$/, "");
    if (!word && !summary) return [];
    if (word === "FAILED" || failedNames.has(name))
      return [{ ...place(name), outcome: "failed", message: messages.get(name) }];
    const test: TestResult = { ...place(name), outcome: word === "ignored" ? "skipped" : "passed" };
    if (label.endsWith(" - compile")) onlyCompiled.push(test);
    return [test];
  });
  const subject = scope ?? "a target";
  if (summary) {
    const [passed = 0, failed, ignored, measured = 0] = summary;
    const count = (wanted: string): number => tests.filter(({ outcome }) => outcome === wanted).length;
    const agrees = count("passed") === passed + measured && count("failed") === failed && count("skipped") === ignored;
    // An example that is marked `no_run` is only compiled, which Cargo counts as a pass.
    for (const test of onlyCompiled) test.outcome = "skipped";
    return agrees ? { tests } : { gaps: [`cargo: the output of ${subject} does not name each test`] };
  }
  const crash = /process didn't exit successfully.*|error: (doc)?test failed.*/.exec(output)?.[0];
  if (crash)
    return { tests: [...tests, { runner, file: source, scope, titles: [], outcome: "failed", message: crash }] };
  const message = `The tests of ${subject} exited before they had all run.`;
  return { tests, irregularities: [{ kind: "ended-early", runner, file: source, message }] };
}

/** Without `--no-fail-fast`, Cargo runs no target after one that fails, and does not sum up the failed ones. */
function hasStopped(output: string, metadata: Metadata | undefined): boolean {
  if (!/^error: (?:doc)?test failed/m.test(output) || /^error: \d+ targets? failed/m.test(output)) return false;
  const targets = metadata?.packages.flatMap((owner) => owner.targets);
  if (!targets) return true;
  const planned = targets.filter(({ test }) => test).length + targets.filter(({ doctest }) => doctest).length;
  return output.split(HEADING).filter((section) => HEADING.test(section)).length < planned;
}

function readRun(set: RecordSet, evidence: CheckOutput): Listing[] {
  const output = toPrintable(set.output ?? "");
  const metadata = parseJson(metadataSchema, set.metadata);
  const findTarget = createTargetFinder(metadata);
  const findFile = createFileFinder(evidence);
  const listings = output.split(HEADING).flatMap((section) => {
    const target = findTarget(section.slice(0, section.indexOf("\n")));
    const { scope, source } = target;
    const place: Place = (name) => {
      const [, path, item, variant] = DOC_TEST.exec(name) ?? [];
      if (path) {
        const file = resolve(metadata?.workspace_root ?? evidence.directory, path);
        return { runner, file, scope, titles: (item || "crate").split("::"), variant };
      }
      const titles = name.split("::");
      return { runner, file: source && findFile(source, titles.slice(0, -1)), scope, titles };
    };
    const programs = section.split(PLAN).filter((part) => part.startsWith("running "));
    return programs.map((program) => readProgram(program, target, place));
  });
  if (hasStopped(output, metadata)) listings.push({ gaps: [describeEarlyStop(runner)] });
  const message = /^error(\[\w+\])?: .*(\n.*)?/m.exec(output)?.[0];
  const unbuilt = new Set([...output.matchAll(/^error: could not compile `(.+?)`/gm)].map(([, name]) => name));
  if (listings.length > 0 || unbuilt.size === 0) return listings;
  return [{ tests: [...unbuilt].map((scope) => ({ runner, scope, titles: [], outcome: "failed", message })) }];
}

export const cargo: Runner = {
  name: runner,
  prepare({ wrap }) {
    wrap("cargo", ["cargo"]);
    return {};
  },
  read(evidence, listed) {
    const sets = readRecordSets(evidence, runner);
    if (/tests? (?:was|were) not run due to/.test(evidence.stderr)) return [{ gaps: [describeEarlyStop("nextest")] }];
    // A Cargo that is not started through PATH still names its tests, though not their targets.
    if (sets.length === 0 && listed.length === 0 && !evidence.isOutputCut && SUMMARY.test(evidence.stdout))
      return readRun({ output: evidence.stdout }, evidence).map(({ irregularities: _, ...listing }) => listing);
    return sets.flatMap((set) => readRun(set, evidence));
  },
};
