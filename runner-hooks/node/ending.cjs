// Tells how a process ends.
const { quietly } = require("./patching.cjs");

/** A dependency, or the runtime of Yarn's Plug'n'Play. */
const INSTALLED = /[\\/](node_modules[\\/]|\.pnp\.c?js$)/;

/** Whether the stack holds a file that is neither Node's nor a dependency's. */
function isCalledByProject() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.prepareStackTrace = (_, frames) => frames.map((frame) => frame.getFileName() || "");
    Error.stackTraceLimit = 30;
    return new Error().stack.some((file) => /^(file:|\/|\w:\\)/.test(file) && !INSTALLED.test(file));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

/** `byProject` says that the project's own code called `process.exit`. */
function onExit(listener) {
  process.on("exit", (code) => quietly(() => listener(Number(code) || 0, Boolean(quietly(isCalledByProject)))));
}

/** Closes the record of a runner whose process ends with tests still to run. */
function cutShort(record, code, file) {
  if (code === 0) record.irregular("ended-early", "The process exited with 0 before its tests had run.", file);
  else record.error(`The process exited with ${code} before its tests had run.`, file);
  record.end();
}

module.exports = { cutShort, onExit };
