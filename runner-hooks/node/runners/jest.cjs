// Jest, also when another program calls it. A reporter flag would replace the configured reporters, so the hook takes
// each file's result where Jest adds it to the total.
const { checkAssertions } = require("../assertions.cjs");
const { cutShort, onExit } = require("../ending.cjs");
const { before, onRequire, quietly, withExports } = require("../patching.cjs");
const { isNested, isWorkerOf, mark, recorder } = require("../recording.cjs");

/** The run in progress. */
let run;

function recordFile(total, { testFilePath: file, displayName, testExecError, failureMessage, testResults }) {
  const scope = displayName ? displayName.name || displayName : undefined;
  if (testExecError) run.record.error(testExecError.message || failureMessage, file, scope);
  for (const { ancestorTitles, title, status, failing, failureMessages } of testResults) {
    const outcome = status === "failed" || (status === "passed" && !failing) ? status : "skipped";
    run.record.test({ file, scope, titles: [...ancestorTitles, title], outcome, error: failureMessages[0] });
  }
  run.record.unit(file);
  run.filesDone += 1;
  run.isComplete = run.filesDone >= total.numTotalTestSuites;
  run.hasFailed = run.hasFailed || Boolean(testExecError) || testResults.some(({ status }) => status === "failed");
}

function finish() {
  if (run.hasFailed && !run.isComplete) run.record.stopped();
  run.record.end(run.filesDone > 0);
  run.unmark();
  run = undefined;
}

function atExit(code, byProject) {
  if (!run) return;
  // Jest itself exits from within a run: for --bail, --listTests, and when it finds no tests.
  const isJestsOwn = code === 0 ? !run.hasStarted && !byProject : run.hasFailed || !run.hasStarted;
  if (run.isComplete || isJestsOwn) finish();
  else cutShort(run.record, code, run.currentFile);
}

function watchRun(core) {
  onExit(atExit);
  return withExports(core, {
    async runCLI(...args) {
      if (isNested()) return core.runCLI(...args);
      run = { record: recorder("jest"), unmark: mark("jest"), filesDone: 0 };
      run.record.start();
      try {
        return await core.runCLI(...args);
      } finally {
        finish();
      }
    },
  });
}

function watchResults(results) {
  return withExports(results, {
    addResult(total, result) {
      quietly(() => recordFile(total, result));
      return results.addResult(total, result);
    },
  });
}

function watchRuntime(runtime) {
  const { prototype } = runtime.default || runtime;
  before(prototype, "requireInternalModule", ({ _testPath }) => {
    if (run) Object.assign(run, { hasStarted: true, currentFile: _testPath });
  });
  before(prototype, "teardown", ({ _environment, _testPath }) => {
    if (run || isWorkerOf("jest")) checkAssertions(() => recorder("jest"), _testPath, _environment.global.expect);
  });
}

if (!isNested()) {
  onRequire("@jest/core", watchRun);
  onRequire("@jest/test-result", watchResults);
}
if (!isNested() || isWorkerOf("jest")) onRequire("jest-runtime", watchRuntime);
