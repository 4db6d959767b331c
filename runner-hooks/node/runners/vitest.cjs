// Vitest. The hook listens to what it tells its reporters, because a reporter flag would replace the configured ones.
const { readdirSync } = require("node:fs");
const { join } = require("node:path");
const { parentPort } = require("node:worker_threads");
const { checkAssertions } = require("../assertions.cjs");
const { cutShort, onExit } = require("../ending.cjs");
const { before, importFirst, quietly, runningPackage } = require("../patching.cjs");
const { isNested, isWorkerOf, mark, recorder } = require("../recording.cjs");

const OUTCOMES = { pass: "passed", fail: "failed" };

function recordTask(record, task, place, titles) {
  const { state, errors: [error] = [] } = task.result || {};
  if (task.tasks) {
    if (state === "fail" && error) record.error(error, place.file, place.scope);
    for (const inner of task.tasks) recordTask(record, inner, place, [...titles, inner.name]);
    return;
  }
  const outcome = task.fails && state === "pass" ? "skipped" : OUTCOMES[state] || "skipped";
  record.test({ ...place, titles, outcome, error: outcome === "failed" ? error : undefined });
}

function countFailures(tasks) {
  const counts = tasks.map((task) => (task.tasks ? countFailures(task.tasks) : Number(task.result?.state === "fail")));
  return counts.reduce((sum, count) => sum + count, 0);
}

/** Whether each file gets a worker of its own, in every project. Older versions say that among a pool's options. */
function isolatesFiles({ config, projects = [] }) {
  const configs = [config, ...projects.map((project) => project.config)];
  const options = configs.flatMap((each) => [each, ...Object.values(each.poolOptions || {})]);
  return options.every((each) => each?.isolate !== false && !each?.singleFork && !each?.singleThread);
}

function watchRunner(folder) {
  let record;
  let ended = false;
  let patched = false;

  function onReport(vitest, event) {
    if (event === "onTestRunStart" || event === "onPathsCollected") {
      if (record) return;
      record = recorder("vitest");
      record.start();
    } else if ((event === "onTestRunEnd" || event === "onFinished") && record && !ended) {
      ended = true;
      for (const file of vitest.state.getFiles())
        recordTask(record, file, { file: file.filepath, scope: file.projectName || undefined }, []);
      for (const error of vitest.state.getUnhandledErrors()) record.error(error);
      if (quietly(() => isolatesFiles(vitest))) for (const file of vitest.state.getFiles()) record.unit(file.filepath);
      const { bail } = vitest.config;
      if (bail > 0 && countFailures(vitest.state.getFiles()) >= bail) record.stopped();
      record.end();
    }
  }

  function patch(prototype) {
    if (!patched) before(prototype, "report", onReport);
    patched = true;
  }

  // In later versions a chunk exports the class. In the others only a sequencer leads to it.
  const chunks = join(folder, "dist/chunks");
  const files = (quietly(() => readdirSync(chunks)) || []).filter((name) => /^cli-api\..*\.js$/.test(name));
  importFirst([...files.map((name) => join(chunks, name)), join(folder, "dist/node.js")], (modules) => {
    const exported = modules.flatMap(Object.values).filter((value) => typeof value === "function");
    for (const { name, prototype } of exported) {
      if (name === "Vitest") patch(prototype);
      if (name !== "BaseSequencer") continue;
      before(prototype, "sort", ({ ctx }) => {
        patch(Object.getPrototypeOf(ctx));
        onReport(ctx, "onTestRunStart");
      });
    }
  });
  mark("vitest");
  onExit((code, byProject) => {
    if (!ended && (record || byProject)) cutShort(record || recorder("vitest"), code);
  });
}

/** A worker is killed without notice, so the moment to try its assertions is its message that a file is done. */
function watchWorker() {
  const afterFile = (_, message) => {
    if (message.type !== "testfileFinished") return;
    const { filepath } = globalThis.__vitest_worker__ || {};
    checkAssertions(() => recorder("vitest"), filepath, globalThis[Symbol.for("expect-global")]);
  };
  if (parentPort) before(parentPort, "postMessage", afterFile);
  else before(process, "send", afterFile);
}

const folder = runningPackage("vitest", /^(vitest\.mjs|dist\/cli\.js)$/);
if (isWorkerOf("vitest")) watchWorker();
else if (folder && !isNested()) watchRunner(folder);
