// Each function takes a stored run from one version to the next. They work on plain JSON and import nothing of the
// core, so they stay right as the working form changes. A new field with a default needs none.
import * as z from "zod";
import { migrateChecks } from "./check-migrations.ts";

export type Stored = Record<string | number, unknown>;

/** What has another shape is passed on as empty, and is found damaged when the result is parsed. */
const object = z.record(z.string(), z.unknown()).catch({});

const GROUPS_OF_VERSION_2 = {
  files: "base tree lockTree baseHead head changed editedTests locked conflicts committed rescued",
  turn: "session reply ending stoppedFor ignoredTag retry reads",
  effort: "attempts spareAttempts stageRejections stalls drifts setback lastFailure attemptLog diagnosed fixPlan",
  verdicts: "lastChecks findings fixRounds reviewed accepted",
  landing: "landedBefore landedAs inherited unproven",
};

function groupTask(task: Stored): Stored {
  const group = (name: keyof typeof GROUPS_OF_VERSION_2): Stored =>
    Object.fromEntries(GROUPS_OF_VERSION_2[name].split(" ").map((field) => [field, task[field]]));
  const setback = object.parse(task.setback);
  const testsPass = setback.summary === "the new tests do not fail" && { setback: { ...setback, kind: "tests_pass" } };
  return {
    ...task,
    files: { ...group("files"), byProducts: task.checkCreated },
    turn: group("turn"),
    effort: { ...group("effort"), ...testsPass },
    verdicts: group("verdicts"),
    landing: group("landing"),
    notes: {
      check: { rewrote: task.checkRewrote, inCopy: task.checkRestless },
      land: { hookRewrote: task.hookRewrote },
    },
  };
}

/** A task's fields go into groups, and the policy's `claim` and `stuck` become a field for each of their meanings. */
function toVersion2(run: Stored): Stored {
  const { claim, stuck, ...policy } = object.parse(run.policy);
  const needsPromise = claim === "promise";
  const givesUp = stuck === "give_up";
  const meanings = { needsPromise, namesTasks: !needsPromise, givesUp, ownsCheckout: givesUp, judgesNoChange: givesUp };
  return {
    ...run,
    policy: claim && stuck && { ...policy, ...meanings },
    tasks: z.array(object).safeParse(run.tasks).data?.map(groupTask),
  };
}

/** `workspace-write` was also the default, and meant Ralph's own sandbox only beside `confined`. Now it always does. */
function withoutConfined({ confined, sandbox, ...settings }: Stored): Stored {
  if (confined) return { ...settings, sandbox: "workspace-write" };
  return sandbox === "workspace-write" ? settings : { ...settings, sandbox };
}

function toVersion3(run: Stored): Stored {
  const settings = object.unwrap().safeParse(run.settings).data;
  return { ...migrateChecks(run), settings: settings && withoutConfined(settings) };
}

export const MIGRATIONS = [toVersion2, toVersion3];
