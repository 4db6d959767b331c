// Mocha, from its own program or from a script that requires it. With --parallel the same events reach the parent.
const { existsSync } = require("node:fs");
const { checkAssertions } = require("../assertions.cjs");
const { cutShort, onExit } = require("../ending.cjs");
const { before, importFirst, onRequire, runningPackage } = require("../patching.cjs");
const { isNested, isWorkerOf, mark, recorder } = require("../recording.cjs");

const OUTCOMES = { pass: "passed", fail: "failed", pending: "skipped" };
const watched = new WeakSet();
/** The run in progress. */
let run;
let hasRun = false;
let bails = false;

function recordResult(event, test, error) {
  const file = test.file || test.parent?.file || undefined;
  if (test.type !== "test") return run.record.error(error, file);
  // What a parallel worker sends has no parent chain with titles, but it has this method.
  run.record.test({ file, titles: test.titlePath(), outcome: OUTCOMES[event], error });
  run.testsDone += 1;
  run.hasFailed = run.hasFailed || event === "fail";
}

function finish() {
  // A parallel run has no total.
  const hasTestsLeft = run.runner.total > 0 ? run.testsDone < run.runner.total : bails;
  if (run.hasFailed && hasTestsLeft) run.record.stopped();
  checkAssertions(() => run.record);
  run.record.end();
  run.unmark();
  run = undefined;
}

function onEvent(runner, event, test, error) {
  if (event === "start" && !isNested()) {
    run = { runner, record: recorder("mocha"), unmark: mark("mocha"), testsDone: 0 };
    run.record.start();
    hasRun = true;
  } else if (run && run.runner === runner) {
    if (event === "end") finish();
    else if (event in OUTCOMES) recordResult(event, test, error);
  }
}

/** A file that does not load stops Mocha before it has a runner. */
function watchLoading(prototype) {
  const { loadFilesAsync } = prototype;
  if (!loadFilesAsync) return;
  prototype.loadFilesAsync = async function (...args) {
    if (isNested()) return loadFilesAsync.apply(this, args);
    let current;
    this.suite.on("pre-require", (_, file) => {
      current = file;
    });
    const unmark = mark("mocha");
    try {
      return await loadFilesAsync.apply(this, args);
    } catch (error) {
      recorder("mocha").error(error, current);
      throw error;
    } finally {
      unmark();
    }
  };
}

function watch(mocha) {
  if (!mocha.Runner || watched.has(mocha.Runner)) return;
  watched.add(mocha.Runner);
  before(mocha.Runner.prototype, "emit", onEvent);
  before(mocha.prototype, "run", ({ options }) => {
    bails = bails || Boolean(options.bail);
  });
  watchLoading(mocha.prototype);
  onExit((code) => {
    if (!run) return;
    // An `after` hook may end the process. A parallel run has no total.
    if (run.runner.total > 0 && run.testsDone >= run.runner.total) finish();
    else cutShort(run.record, code, run.runner.test?.file);
  });
}

const folder = runningPackage("mocha", /^(bin\/_?mocha(\.js)?|lib\/cli\/cli(\.js)?)$/);
if (isWorkerOf("mocha") && runningPackage("mocha", /^lib\/nodejs\/worker/)) {
  onExit(() => checkAssertions(() => recorder("mocha")));
} else if (!isNested()) {
  onRequire("mocha", watch);
  if (folder) {
    const library = [`${folder}lib/mocha.cjs`, `${folder}lib/mocha.js`].filter(existsSync);
    importFirst(library, ([exports]) => watch(exports.default));
    onExit((code, byProject) => {
      if (byProject && !hasRun) cutShort(recorder("mocha"), code);
    });
  }
}
