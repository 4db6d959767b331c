// Any runner that prints TAP, among whatever else the check prints.
import type { Result } from "tap-parser";
import { load } from "../../lib/load.ts";
import type { TestResult } from "../ledger.ts";
import { indexListed } from "./already-listed.ts";
import { describeEarlyStop, type Listing, type Runner } from "./runner.ts";

const runner = "tap";
const VERSION = /^TAP version \d+$/;
const PLAN = /^1\.\.(\d+)\s*(#.*)?$/;
const POINT = /^(?:not )?ok(?: (\d+)\b|$| -)/;
const NAMES = /^ *(?:not )?ok\b(?: \d+)?(?: -)? ?(.*?)(?: in \d+ms)?(?: # .*)?$/gm;

interface Stream {
  lines: string[];
  hasVersion: boolean;
  planned?: number;
  points: number;
}

/** A stream begins with a version, a plan or a first test, and ends once it has as many tests as its plan. */
function splitStreams(output: string): Stream[] {
  const streams: Stream[] = [];
  for (const line of output.split(/\r?\n/)) {
    const plan = PLAN.exec(line);
    const point = POINT.exec(line);
    const isVersion = VERSION.test(line);
    let stream = streams.at(-1);
    const isOver = !stream || (stream.planned !== undefined && stream.points >= stream.planned);
    const isSecondPlan = plan && stream?.planned !== undefined;
    if (isVersion || isSecondPlan || (isOver && (plan || point?.[1] === "1"))) {
      stream = { lines: [], hasVersion: isVersion, points: 0 };
      streams.push(stream);
    } else if (isOver && point) continue;
    if (!stream) continue;
    stream.lines.push(line);
    if (plan) stream.planned = Number(plan[1]);
    if (point) stream.points += 1;
  }
  // Other programs print "ok 1" too.
  return streams.filter(({ hasVersion, planned, points }) => hasVersion || (planned !== undefined && points > 0));
}

function parseStream({ lines, planned, points }: Stream): Listing {
  const tests: TestResult[] = [];
  const { Parser } = load("tap-parser");
  function listen(parser: InstanceType<typeof Parser>, suites: string[]): void {
    // tape names a test in a comment, and its points are that test's assertions.
    let heading: string[] = [];
    /** The number of tests before the subtests that the next point sums up. */
    let beforeSubtests: number | undefined;
    parser.on("comment", (comment: string) => {
      if (isTape) heading = [comment.replace(/^# ?/, "").trim()];
    });
    parser.on("child", (child: InstanceType<typeof Parser>) => {
      beforeSubtests = tests.length;
      listen(child, [...suites, child.name]);
    });
    parser.on("assert", ({ ok, name, skip, todo, diag, tapError }: Result) => {
      const subtests = tests.slice(beforeSubtests ?? tests.length);
      beforeSubtests = undefined;
      const outcome = skip || todo ? "skipped" : ok && !tapError ? "passed" : "failed";
      if (subtests.length > 0 && (outcome !== "failed" || subtests.some((test) => test.outcome === "failed"))) return;
      const reason: unknown = diag?.message ?? diag?.error;
      const message = outcome === "failed" && typeof reason === "string" ? reason : undefined;
      const place = heading.length > 0 ? { titles: heading, variant: name } : { titles: [...suites, name] };
      tests.push({ runner, ...place, outcome, message });
    });
  }
  const isTape = lines.some((line) => /^# tests \d+$/.test(line)) && lines.some((line) => /^# pass {2}\d+$/.test(line));
  const parser = new Parser();
  listen(parser, []);
  parser.end(`${lines.join("\n")}\n`);

  const bailOut = lines.find((line) => /^\s*Bail out!/.test(line));
  if (bailOut) tests.push({ runner, titles: [], outcome: "failed", message: bailOut });
  if (planned !== undefined && points >= planned) return { tests };
  if (tests.some(({ outcome }) => outcome === "failed")) return { tests, gaps: [describeEarlyStop(runner)] };
  const message =
    planned === undefined ? "The TAP ended without its plan." : `Only ${points} of ${planned} tests ended.`;
  return { tests, irregularities: [{ kind: "ended-early", runner, message }] };
}

export const tap: Runner = {
  name: runner,
  read({ stdout, isOutputCut, records }, listed) {
    const isRepeat = indexListed(listed);
    const hasNodeHook = records("node-test").length > 0;
    const streams = splitStreams(stdout).filter(({ lines }) => {
      // Node's own stream also lists suites and helper files, so its names would not settle it.
      if (hasNodeHook && lines.some((line) => /^( +duration_ms:|# duration_ms) /.test(line))) return false;
      return !isRepeat([...lines.join("\n").matchAll(NAMES)].map(([, name = ""]) => name));
    });
    if (isOutputCut && streams.length > 0) return [{ gaps: ["tap: the output is too long to read"] }];
    return streams.map(parseStream);
  },
};
