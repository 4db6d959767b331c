import { expect, test } from "vitest";
import { listPossiblePaths, shortenCommand, splitCommands } from "../../src/lib/shell-line.ts";

test.each<["posix" | "cmd", string, string[]]>([
  ["posix", "a && b || c; d | e & f\ng", ["a", "b", "c", "d", "e", "f", "g"]],
  ["posix", `a "b; \\" && c" 'd | e' \\; f`, [`a "b; \\" && c" 'd | e' \\; f`]],
  ["posix", "a 2>&1 | b >log # c; d", ["a 2>&1", "b >log"]],
  ["posix", "a>log 2>&1 && b>&2", ["a>log 2>&1", "b>&2"]],
  ["cmd", 'a; b ^& c && "d & e\\" 2>&1 | f', ["a; b ^& c", '"d & e\\" 2>&1', "f"]],
])("%s splits %j", (shell, line, commands) => {
  expect(splitCommands(line, shell).map(({ text }) => text)).toEqual(commands);
});

test("words lose their quotes, and lines are continued", () => {
  expect(splitCommands("pytest -k 'not a' \\\n -q 2>/dev/null || true")).toMatchObject([
    { words: ["pytest", "-k", "not a", "-q"], operator: "||" },
    { words: ["true"] },
  ]);
});

test.each(["a.js", "b.js", "app/(auth)/c.js"])("%s is found inside quotes and options", (path) => {
  expect(listPossiblePaths('sh -c "node ./a.js; x --config=b.js app/(auth)/c.js"')).toContain(path);
});

test("a command that first makes a temporary folder is shown from its real work", () => {
  const command = `cd c && build=$(mktemp -d) && trap 'rm -rf "$build"' EXIT && cmake -S . -B "$build"`;
  expect(shortenCommand(command, 60)).toBe('cd c && … cmake -S . -B "$build"');
});
