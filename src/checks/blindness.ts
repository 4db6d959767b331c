// Two ways in which a command can exit with 0 and say nothing of the files: it answers from a build tool's cache, or
// it looks at the user's checkout from one of our copies.
import { isAbsolute, relative, resolve } from "node:path";
import { toPrintable } from "../lib/text.ts";
import type { Ledger } from "../proof/ledger.ts";
import type { Folder } from "./ports.ts";

/** These make the task runners run. Turborepo's strict mode would also drop the variables that list the tests. */
export const NO_CACHES = {
  TURBO_FORCE: "true",
  TURBO_ENV_MODE: "loose",
  NX_SKIP_NX_CACHE: "true",
  WIREIT_CACHE: "none",
};

/** How the tools end when they have run nothing: Turborepo, Nx, Wireit, Go, Gradle, Bazel and Make. */
const CACHED_ANSWERS = [
  />>> FULL TURBO/,
  /Nx read the output from the cache instead of running/,
  /Ran 0 scripts and skipped [1-9]/,
  /^ok\s+\S+\s+\(cached\)/m,
  /^> Task \S*:test (UP-TO-DATE|FROM-CACHE)/m,
  /\(cached\) PASSED/,
  /^g?make: (Nothing to be done for .(test|check)s?.|.(test|check)s?. is up to date)\.\s*(?![\s\S])/m,
];

export const showsCachedAnswer = (output: string): boolean =>
  CACHED_ANSWERS.some((sign) => sign.test(toPrintable(output)));

function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !way.startsWith("..") && !isAbsolute(way);
}

export function ranTestsOfCheckout({ directory, top, checkoutTop }: Folder, ledger: Ledger | undefined): boolean {
  const files = new Set(ledger?.tests.flatMap(({ file }) => (file?.startsWith("..") ? resolve(directory, file) : [])));
  return [...files].some((file) => isInside(checkoutTop, file) && !isInside(top, file));
}

/** The command, with each path into the user's checkout turned into the same path in this folder. */
export function pointAtFolder(command: string, { top, checkoutTop }: Folder): string {
  if (top === checkoutTop) return command;
  const literal = checkoutTop.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return command.replace(new RegExp(`(?<![\\w./-])${literal}(?![\\w.-])`, "g"), () => top);
}
