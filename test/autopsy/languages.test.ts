// The expected matches are those of ast-grep's own program, version 0.51.3, on the same files.
// That program also took the markup around PHP code for code.
import { expect, test } from "vitest";
import { DIALECTS } from "../../src/autopsy/matcher/dialects.ts";
import { gitProject } from "../support/files.ts";
import { isWide } from "../support/wide.ts";
import { SAMPLES } from "./samples.ts";
import { call, useScratchHome } from "./support.ts";

useScratchHome();

test("every language has a sample", () => {
  expect(SAMPLES.map(([lang]) => lang)).toEqual(DIALECTS.map(({ names }) => names[0]));
});

const searched = SAMPLES.filter(([lang]) => isWide || ["bash", "go", "java", "py", "rs", "ts"].includes(lang));

test.each(searched)("ast searches %s", async (lang, file, source, pattern, text) => {
  const { matches } = await call("ast", { repo: gitProject({ [file]: source }), pattern, lang: lang.toUpperCase() });
  expect(matches).toMatchObject([{ path: file, text }]);
});

test.each([
  ["a.php", "<?php $a = 1;", "$A = $B", "$a = 1"],
  ["a.php", "<?php function f($x) { echo $x; }", "function $F($$$) { $$$ }", "function f($x) { echo $x; }"],
  ["a.dart", "int f() { return 1; }", "return $A;", "return 1;"],
  ["a.dart", "void main() { g(1); }", "void main() { $$$ }", "void main() { g(1); }"],
])("ast reads a pattern that needs a context: %s, %s", async (file, source, pattern, text) => {
  const { matches } = await call("ast", { repo: gitProject({ [file]: source }), pattern });
  expect(matches).toMatchObject([{ text }]);
});

test("ast reaches the scripts of a page, and counts lines and characters as the file does", async () => {
  const page = '<p>😀 f(0)</p>\n<script>\n"😀é"; f(1)\n</script>\n<script lang="ts">f(2)</script>';
  const { matches } = await call("ast", { repo: gitProject({ "a.html": page }), pattern: "f($A)", lang: "js" });
  expect(matches).toEqual([{ path: "a.html", line: 3, endLine: 3, text: "f(1)" }]);
});

test("ast warns of a pattern that the grammar cannot read", async () => {
  const reply = await call("ast", { repo: gitProject({ "a.ts": "a;" }), pattern: "foo(", lang: "ts" });
  expect(reply.note).toContain("ERROR node");
});

test("a long search leaves the host free, and can be cancelled", async () => {
  const repo = gitProject(Object.fromEntries([..."abcdefgh"].map((name) => [`${name}.js`, "a(b, c);\n".repeat(1e5)])));
  const started = performance.now();
  const search = call("ast", { repo, pattern: "$A + $B" }, undefined, AbortSignal.timeout(1500));
  await expect(search).rejects.toThrow(/abort/i);
  expect(performance.now() - started).toBeLessThan(10_000);
});
