// Version 3 of the run record: a check's result says what it shows and on which files, and the project's own checks
// are kept apart from those that were named. Like the other migrations, this works on plain JSON.
import * as z from "zod";
import { digest } from "../lib/text.ts";

type Stored = Record<string, unknown>;

const object = z.record(z.string(), z.unknown()).catch({});
const objects = z.array(object).catch([]);
const texts = z.array(z.string()).catch([]);

function findStanding({ verdict, excuse, tests }: Stored): Stored {
  if (excuse === "unproven")
    return { standing: "unchecked", cause: "fails as at the start, and names no failing test" };
  if (excuse === "known")
    return object.parse(tests).passed === 0
      ? { standing: "unchecked", cause: "passes no test" }
      : { standing: "known" };
  return { standing: verdict === "passed" ? "passed" : "failed" };
}

/** A result that counted was stored under its snapshot, and any other under the word "unproven". */
export function migrateCheck(
  check: Stored,
  tree: unknown = "",
  isStored = check.verdict === "passed" || "excuse" in check,
): Stored {
  const id = digest(`${isStored ? tree : "unproven"} ${check.command}`);
  return { ...check, ...findStanding(check), id, tree, kind: "tests", tookMs: 0 };
}

function migrateTask(task: Stored, detected: unknown): Stored {
  const { tree } = object.parse(task.files);
  const verdicts = object.parse(task.verdicts);
  const landing = object.parse(task.landing);
  const { measure, ...notes } = object.parse(task.notes);
  const migrateAll = (checks: unknown): Stored[] => objects.parse(checks).map((check) => migrateCheck(check, tree));
  const keepNamed = (commands: unknown): string[] => texts.parse(commands).filter((command) => command !== detected);
  return {
    ...task,
    step: task.step === "measure" ? "interim" : task.step,
    checks: task.ownChecks ? task.checks : keepNamed(task.checks),
    landing: { ...landing, inherited: keepNamed(landing.inherited) },
    verdicts: { ...verdicts, lastChecks: migrateAll(verdicts.lastChecks) },
    notes: measure ? { ...notes, interim: { checks: migrateAll(object.parse(measure).checks) } } : notes,
  };
}

export function migrateChecks(run: Stored): Stored {
  const { suite } = object.parse(run.policy);
  const detected = texts.parse(object.parse(run.settings).verify).includes(String(suite)) ? undefined : suite;
  const tasks = z.array(object).safeParse(run.tasks).data;
  // A run that has begun its work must not take its present files for those of the start.
  const hasBegun =
    run.baseline !== undefined || tasks?.some(({ step }) => !["waiting", "prepare", "baseline"].includes(String(step)));
  return {
    ...run,
    tasks: tasks?.map((task) => migrateTask(task, detected)),
    projectChecks: detected ? [{ command: detected, kind: "tests", key: "tests" }] : [],
    baseline: hasBegun ? objects.parse(run.baseline).map((check) => migrateCheck(check, run.base, true)) : undefined,
  };
}
