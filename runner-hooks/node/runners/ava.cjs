// AVA. Its parent hears of every test, and itself fails a file that exits early.
const { cutShort, onExit } = require("../ending.cjs");
const { importFirst, quietly, runningPackage } = require("../patching.cjs");
const { isNested, markAndUnhook, recorder } = require("../recording.cjs");

const ERRORS = ["hook-failed", "internal-error", "uncaught-exception", "unhandled-rejection", "worker-failed"];

function recordChange(record, { type, testFile: file, title, skip, todo, knownFailing, err, ...details }) {
  const test = (outcome, error) => record.test({ file, titles: [title], outcome, error });
  if (type === "selected-test" && (skip || todo)) test("skipped");
  else if (type === "test-passed") test(knownFailing ? "skipped" : "passed");
  else if (type === "test-failed") test("failed", err && (err.message || err.summary || err.assertion));
  else if (type === "worker-finished") record.unit(file);
  else if (type === "timeout") record.error("AVA timed out while running tests.");
  else if (type === "process-exit") record.irregular("ended-early", "process.exit() was called.", file);
  else if (ERRORS.includes(type)) record.error(err || `The worker exited with ${details.nonZeroExitCode}.`, file);
}

const folder = runningPackage("ava", /^entrypoints\/cli\.m?js$/);
if (folder && !isNested()) {
  let record;
  let ended = false;
  markAndUnhook("ava");
  importFirst([`${folder}lib/api.js`], ([{ default: Api }]) => {
    const { run } = Api.prototype;
    Api.prototype.run = async function (...args) {
      record = recorder("ava");
      record.start();
      // From version 8, listeners get an event that holds the data.
      const listen = (source, name, listener) =>
        source.on(name, (event) => void quietly(() => listener(event.name === name ? event.data : event)));
      listen(this, "run", ({ status }) => listen(status, "stateChange", (change) => recordChange(record, change)));
      try {
        const status = await run.apply(this, args);
        if (this.options.failFast && status?.stats?.failedTests > 0) record.stopped();
        return status;
      } finally {
        ended = true;
        record.end();
      }
    };
  });
  onExit((code, byProject) => {
    if (!ended && (record || byProject)) cutShort(record || recorder("ava"), code);
  });
}
