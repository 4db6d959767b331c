// Writes the events that src/proof/runners/events.ts reads. Each is on disk at once, as the process may end anywhere.
const { openSync, writeSync } = require("node:fs");
const { delimiter, join } = require("node:path");
const { isMainThread } = require("node:worker_threads");
const { quietly } = require("./patching.cjs");

// Tests replace such globals.
const { stringify } = JSON;
const { env, pid } = process;
const folder = env.RALPHPROOF_LEDGER;
const MESSAGE_LIMIT = 2000;

/** The mark that this process inherited: the kind and the id of the runner's process above it. */
const inheritedMark = env.RALPHPROOF_INSIDE || "";

/** Whether a runner has started, here or further up. Any other is then part of a test, and is not listed. */
const isNested = () => Boolean(inheritedMark || env.RALPHPROOF_INSIDE);

/** Whether this is a thread or a direct child of the process that set this mark. */
const isWorkerOf = (kind) => inheritedMark === `${kind}:${isMainThread ? process.ppid : pid}`;

/** Marks what is started from here as nested, and takes our wrappers off its PATH. Returns how to lift the mark. */
function mark(kind) {
  const { PATH } = env;
  env.RALPHPROOF_INSIDE = `${kind}:${pid}`;
  const others = (PATH || "").split(delimiter).filter((entry) => !entry.startsWith(folder));
  if (PATH) env.PATH = others.join(delimiter);
  return () => {
    env.RALPHPROOF_INSIDE = inheritedMark;
    if (PATH) env.PATH = PATH;
  };
}

/** The same for a runner that needs no hook in its workers. What its tests start then runs without the preload. */
function markAndUnhook(kind) {
  mark(kind);
  const others = (env.NODE_OPTIONS || "").replace(env.RALPHPROOF_NODE_OPTION, "").trim();
  if (others) env.NODE_OPTIONS = others;
  else delete env.NODE_OPTIONS;
}

function messageOf(error) {
  const text = quietly(() => String(error?.message ? error.message : error));
  return error && text ? text.slice(0, MESSAGE_LIMIT) : undefined;
}

function recorder(runner) {
  const path = join(folder, "records", `${runner.replace(/\W/g, "-")}.${pid}.${process.hrtime().join("")}.jsonl`);
  // Opened now, since a test may replace the file system.
  const descriptor = quietly(() => openSync(path, "a"));
  const write = (event) => quietly(() => writeSync(descriptor, `${stringify({ runner, ...event })}\n`));
  return {
    start: (file) => write({ event: "start", file }),
    test: ({ error, ...test }) => write({ event: "test", ...test, message: messageOf(error) }),
    /** A failure outside any test. */
    error: (error, file, scope) =>
      write({ event: "test", file, scope, titles: [], outcome: "failed", message: messageOf(error) }),
    irregular: (kind, message, file) => write({ event: "irregular", kind, message, file }),
    /** The file's tests ran apart from those of all other files. */
    unit: (file) => write({ event: "unit", file }),
    /** The runner stopped at a failure, with tests unrun. */
    stopped: () => write({ event: "stopped" }),
    /** `listed` is false if the runner was not asked to run tests. */
    end: (listed = true) => write({ event: "end", listed }),
  };
}

module.exports = { isNested, isWorkerOf, mark, markAndUnhook, recorder };
