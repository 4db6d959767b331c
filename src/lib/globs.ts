import picomatch from "picomatch";

/** Parentheses that are part of a name, as in `app/(auth)`: those that hold no choice and open no extended glob. */
const PLAIN_PARENTHESES = /(?<![\\?*+@!])\(([^()|]*)\)/g;
/** Brackets that open a name, as in `[id]`, `[slug].tsx` and `[[...path]]`. */
const OPENING_BRACKETS = /(?<=^|\/)\[[^/\\]*\]/g;

const escapeGlob = (text: string): string => text.replace(/(?<!\\)[()[\]{}|!+@"]/g, "\\$&");

/**
 * What a pattern may mean. Names in real projects hold characters that globs give a meaning to, so it is read as a
 * glob, as a glob whose names may open with brackets, and as a path in which only `*` and `?` are special.
 */
function listReadings(pattern: string): string[] {
  const glob = pattern.replace(PLAIN_PARENTHESES, "\\($1\\)");
  return [...new Set([glob, glob.replace(OPENING_BRACKETS, escapeGlob), escapeGlob(pattern)])];
}

/** Matches paths against globs. A folder's name covers all that is in it, and a bare name matches at any depth. */
export function createPathMatcher(globs: readonly string[]): (path: string) => boolean {
  if (globs.length === 0) return () => false;
  const plain = globs.map((glob) => glob.replace(/^\.?\//, "").replace(/\/+$/, ""));
  if (plain.includes(".") || plain.includes("")) return () => true;
  const patterns = plain.flatMap((glob, index) => {
    const given = globs[index] ?? "";
    if (!given.includes("/")) return [...listReadings(glob), ...listReadings(`**/${glob}`)];
    // After "./" an exclamation mark opens a name, and negates nothing.
    return listReadings(given.startsWith("!") ? glob : glob.replace(/^!(?!\()/, "\\!"));
  });
  const matches = picomatch(
    patterns.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true, flags: "s" },
  );
  return (path) => plain.some((name) => path === name || path.startsWith(`${name}/`)) || matches(path);
}
