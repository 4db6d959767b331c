// Maven and Gradle, from the reports that they write for each class by default.
import { dirname, join } from "node:path";
import { toPrintable } from "../../lib/text.ts";
import { parseJunit } from "./junit-xml.ts";
import { type CheckOutput, describeEarlyStop, type Listing, type Runner } from "./runner.ts";

/** Each gives the folder of the module. */
const MAVEN_REPORT = /^(.*)[\\/][^\\/]+[\\/](?:surefire|failsafe)-reports[\\/]TEST-[^\\/]*$/;
const GRADLE_REPORT = /^(.*)[\\/]build[\\/]test-results[\\/].*TEST-[^\\/]*$/;
const SOURCES = { java: "java", kotlin: "kt", groovy: "groovy", scala: "scala" };

export const isJvmReport = (path: string): boolean => MAVEN_REPORT.test(path) || GRADLE_REPORT.test(path);

function findSourceFile(className: string, module: string, evidence: CheckOutput): string | undefined {
  const path = className.replace(/\$.*/, "").replaceAll(".", "/");
  return Object.entries(SOURCES)
    .map(([folder, extension]) => join(module, "src/test", folder, `${path}.${extension}`))
    .find((file) => evidence.read(file) !== undefined);
}

function readReports(runner: string, pattern: RegExp, evidence: CheckOutput): Listing[] {
  return evidence.reports.flatMap((report) => {
    const module = pattern.exec(report.path)?.[1];
    if (module === undefined) return [];
    const listing = parseJunit(runner, report);
    const classes = new Set(listing.tests?.map(({ scope }) => scope));
    const files = new Map([...classes].map((name) => [name, name && findSourceFile(name, module, evidence)]));
    for (const test of listing.tests ?? []) test.file = files.get(test.scope);
    return [listing];
  });
}

/** What only Maven's output tells. */
function listMavenFailures({ stdout, hasPassed }: CheckOutput): Listing {
  if (!/\[\S*(INFO|ERROR)\S*\] /.test(stdout)) return {};
  const runner = "maven";
  const output = toPrintable(stdout);
  const message = /^\[ERROR\] COMPILATION ERROR.*\n(?:\[INFO\].*\n)?(.*)/m.exec(output)?.[1];
  if (message !== undefined) return { tests: [{ runner, titles: [], outcome: "failed", message }] };
  const lastStart = /surefire\S*:test /.test(output) ? output.lastIndexOf("[INFO] Running ") : -1;
  // Without a fork, the exit takes Maven with it.
  const hasMavenExited = hasPassed && lastStart >= 0 && !/\] (Results:|BUILD )/.test(output.slice(lastStart));
  if (!hasMavenExited && !output.includes("The forked VM terminated without properly saying goodbye")) return {};
  return { irregularities: [{ kind: "ended-early", runner, message: "The JVM exited before its tests had run." }] };
}

/** A module that fails for another cause than its tests, and the modules that Maven then skips. */
function readMavenModules(evidence: CheckOutput): Listing[] {
  const { stdout, hasPassed, reports, read } = evidence;
  if (hasPassed || !stdout.includes("Failed to execute goal")) return [];
  const runner = "maven";
  const output = toPrintable(stdout);
  const goals = output.match(/^\[ERROR\] Failed to execute goal .*/gm) ?? [];
  const others = goals.filter((line) => !/goal \S*(?:surefire|failsafe|maven-compiler)/.test(line));
  const listings = others.map((message): Listing => ({ tests: [{ runner, titles: [], outcome: "failed", message }] }));
  // Under --quiet there is no summary to say which modules ran.
  const modules = reports.flatMap(({ path }) => MAVEN_REPORT.exec(path)?.[1] ?? []);
  const homes = new Set([evidence.directory, ...modules, ...modules.map(dirname)]);
  const isUnknown =
    !output.includes("[INFO] BUILD") && [...homes].some((home) => read(join(home, "pom.xml"))?.includes("<module>"));
  const hasSkipped = /^\[INFO\] .* SKIPPED$/m.test(output);
  return hasSkipped || isUnknown ? [...listings, { gaps: [describeEarlyStop(runner)] }] : listings;
}

/** A task that failed with no failing test, as when a module does not compile. */
function readGradleTasks({ stderr }: CheckOutput): Listing[] {
  const failures = [...stderr.matchAll(/^Execution failed for task '(.+)'.*\r?\n(.*)/gm)];
  return failures
    .filter(([, , cause = ""]) => !cause.includes("There were failing tests"))
    .map(([message, scope]) => ({ tests: [{ runner: "gradle", scope, titles: [], outcome: "failed", message }] }));
}

export const maven: Runner = {
  name: "maven",
  read: (evidence) => [
    ...readReports("maven", MAVEN_REPORT, evidence),
    listMavenFailures(evidence),
    ...readMavenModules(evidence),
  ],
};

export const gradle: Runner = {
  name: "gradle",
  read: (evidence) => [...readReports("gradle", GRADLE_REPORT, evidence), ...readGradleTasks(evidence)],
};
