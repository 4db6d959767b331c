// Ways into a runner. An error in a hook never reaches the program that it watches.
const { realpathSync } = require("node:fs");
const Module = require("node:module");
const { pathToFileURL } = require("node:url");
const { isMainThread } = require("node:worker_threads");

function quietly(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Calls `listener` with the receiver and the arguments, ahead of each call of the method. */
function before(owner, method, listener) {
  const original = owner[method];
  if (typeof original !== "function") return;
  owner[method] = function (...args) {
    quietly(() => listener(this, ...args));
    return original.apply(this, args);
  };
}

const substitutes = new Map();

/** `require(name)` gives what `change` returns for the package's exports. It is called once for each copy. */
function onRequire(name, change) {
  if (substitutes.size === 0) {
    const load = Module._load;
    Module._load = function (...args) {
      const exports = load.apply(this, args);
      return substitutes.has(args[0]) ? substitutes.get(args[0])(exports) : exports;
    };
  }
  const changed = new Map();
  substitutes.set(name, (exports) => {
    if (!changed.has(exports)) changed.set(exports, quietly(() => change(exports)) || exports);
    return changed.get(exports);
  });
}

/** A view of a module's exports, which may be read-only, with some of them replaced. */
function withExports(exports, replacements) {
  const view = {};
  for (const key of Object.getOwnPropertyNames(exports))
    Object.defineProperty(view, key, { enumerable: true, get: () => replacements[key] || exports[key] });
  return view;
}

/** The script that this process was started with, without symlinks. Empty if there is none, or in a thread. */
const mainFile = (isMainThread && (quietly(() => realpathSync(process.argv[1])) || process.argv[1])) || "";

/** The folder of the package whose program this process runs, if the rest of the program's path fits `entry`. */
function runningPackage(name, entry) {
  const path = mainFile.replace(/\\/g, "/");
  const folder = `/node_modules/${name}/`;
  const end = path.lastIndexOf(folder) + folder.length;
  return path.includes(folder) && entry.test(path.slice(end)) ? path.slice(0, end) : undefined;
}

/** Without its loader for ES modules, Yarn's Plug'n'Play lets only `require` into an archive. */
function importFile(file) {
  return import(pathToFileURL(file).href).catch(() => ({ default: require(file) }));
}

/** Holds the program back until `patch` has seen the exports of these files, which may be ES modules. */
function importFirst(files, patch) {
  const { runMain } = Module;
  Module.runMain = (...args) => {
    const run = () => process.nextTick(() => runMain(...args));
    Promise.all(files.map(importFile)).then(patch).then(run, run);
  };
}

module.exports = { before, importFirst, mainFile, onRequire, quietly, runningPackage, withExports };
