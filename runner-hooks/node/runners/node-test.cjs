// node:test. Under `--test` a parent starts a process for each file, and each of those lists its own tests.
// An added `--test-reporter` would break a command that names a reporter without a destination.
const { createHook } = require("node:async_hooks");
const { readFileSync } = require("node:fs");
const { basename, relative, resolve } = require("node:path");
const { isMainThread } = require("node:worker_threads");
const { checkAssertions } = require("../assertions.cjs");
const { cutShort, onExit } = require("../ending.cjs");
const { before, mainFile, quietly } = require("../patching.cjs");
const { isNested, isWorkerOf, mark, markAndUnhook, recorder } = require("../recording.cjs");

const PARENT = "node:test parent";
const isParent = process.execArgv.includes("--test");
const isChild = isWorkerOf(PARENT) && Boolean(process.env.NODE_TEST_CONTEXT);

const finished = new WeakSet();
let record;
let root;
let ended = false;

function openRecord() {
  if (!record) {
    record = recorder("node:test");
    record.start(isParent ? undefined : mainFile);
  }
  return record;
}

const isFile = (test) => test.constructor.name === "FileTest";
const isSuite = (test) => test.reportedType === "suite" || test.constructor.name === "Suite";
const lineage = (test) => (test.parent ? [...lineage(test.parent), test] : []);

/** A parent has tests of its own only when isolation is off. */
function fileOf(test) {
  const [{ loc } = {}] = lineage(test);
  return isParent ? loc?.file : mainFile;
}

function recordResult(test) {
  if (finished.has(test) || test.filtered) return;
  finished.add(test);
  const skipped = test.skipped || test.expectFailure || lineage(test).some(({ isTodo }) => isTodo);
  const failed = !test.passed && !skipped;
  const error = failed ? test.error : undefined;
  const failedItself = error && error.failureType !== "subtestsFailed";
  if (isFile(test)) {
    if (failedItself) record.error(error, resolve(test.name));
  } else if (isSuite(test)) {
    if (failedItself) record.error(error, fileOf(test));
  } else {
    const titles = lineage(test).map(({ name }) => String(name));
    record.test({ file: fileOf(test), titles, outcome: skipped ? "skipped" : failed ? "failed" : "passed", error });
  }
}

/** Suites do not count, so that an `after` hook may end the process. */
const hasTestsLeft = (parent) =>
  parent.subtests.some((test) => (isSuite(test) ? hasTestsLeft(test) : !finished.has(test) && !test.filtered));

function end() {
  if (ended) return;
  ended = true;
  checkAssertions(openRecord, isParent ? undefined : mainFile);
  // A script that declares no test may as well be a helper, which the other files' processes load too.
  if (isChild && root) openRecord().unit(mainFile);
  // A parent's children speak for themselves. If they could not, the list is unknown rather than empty.
  openRecord().end(!root?.subtests.some(isFile));
}

function watch(resource) {
  let prototype = Object.getPrototypeOf(resource);
  while (Object.getPrototypeOf(prototype).postRun) prototype = Object.getPrototypeOf(prototype);
  openRecord();
  before(prototype, "start", (test) => {
    if (!root) mark(isFile(test) ? PARENT : "node:test");
    root = lineage(test)[0].parent;
  });
  // A result is final here, in the middle of `postRun`, which goes on to start the next test.
  before(prototype, "addReadySubtest", (_, test) => recordResult(test));
  const { postRun } = prototype;
  prototype.postRun = function (...args) {
    try {
      return postRun.apply(this, args);
    } finally {
      quietly(() => (this.parent ? recordResult(this) : end()));
    }
  };
  if (!isParent && !isChild) mark("node:test");
}

/** The class of tests is not exported. An async hook finds it, but is costly, so it waits until the harness starts. */
function findTests(event) {
  if (event !== "beforeExit" || !process.moduleLoadList.includes("NativeModule internal/test_runner/harness")) return;
  process.off("newListener", findTests);
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test" || !resource.postRun) return;
      hook.disable();
      if (isParent || isChild || !isNested()) quietly(() => watch(resource));
    },
  }).enable();
}

const mainSource = () => quietly(() => readFileSync(mainFile, "utf8")) || "";

function declaresTests() {
  if (!isChild && (!/test|spec/i.test(relative("..", mainFile)) || /[\\/]node_modules[\\/]/.test(mainFile)))
    return false;
  const source = mainSource();
  return (
    /(from|require\(|import\()\s*["']node:test["']/.test(source) &&
    /^\s*(await )?(test|it|describe|suite)[.(]/m.test(source)
  );
}

function atExit(code, byProject) {
  if (ended) return;
  if (root) {
    if (!hasTestsLeft(root)) end();
    // The parent reports a child that fails.
    else if (isChild && code !== 0) record.end();
    else cutShort(record, code, isParent ? undefined : mainFile);
  } else if (code === 0 && byProject && (isChild || isParent || !isNested()) && (isParent || declaresTests())) {
    cutShort(openRecord(), code, isParent ? undefined : mainFile);
  } else if (isChild && code === 0 && /\bassert\b/.test(mainSource()) && !mainSource().includes("node:test")) {
    // Node counts any file without tests as one that passed. Only a script that asserts is a test, and not a helper.
    openRecord().test({ file: mainFile, titles: [basename(mainFile)], outcome: "passed" });
    end();
  } else if (record || isChild) end();
}

if (isMainThread && (isChild || !isNested())) {
  if (isChild) markAndUnhook("node:test");
  // A child that leaves no end was killed, or left by `process.reallyExit`.
  if (isChild && declaresTests()) openRecord();
  onExit(atExit);
  process.on("newListener", findTests);
  // Without isolation, the harness starts ahead of the preloads.
  if (isParent) findTests("beforeExit");
}
