// The parsers that we wrote, each with the pieces that its input is made of.
import { findDeclaration, readDeclarations, withoutDeclarations } from "../../src/core/declarations.ts";
import { readSignal, readVerdict } from "../../src/core/signals.ts";
import { parseBacklog } from "../../src/formats/stories/parse.ts";
import { collectLedger } from "../../src/proof/runners/collect.ts";

const pieces = (text: string) => [
  ...text.split("¦"),
  " ",
  "  ",
  "\t",
  "\n",
  "\r\n",
  "a",
  "1",
  "\u0000",
  "😀",
  "\ud800",
];

const MARKDOWN = '```¦~~~¦`¦> ¦- ¦1. ¦*¦**¦_¦# ¦<!--¦-->¦[¦](¦)¦\\¦"¦:¦|';
const DATA =
  '{¦}¦[¦]¦,¦:¦"¦//¦/*¦*/¦null¦true¦"stories":¦"tasks":¦"master":¦{"id":1,"title":"t"}¦{"title":"t","dependsOn":[1]}¦"phases":';

function ledgerOf(text: string) {
  const records = (prefix: string) =>
    (/^(go|cargo|bats)$/.test(prefix) ? ["output", "folder", "status"] : prefix === "jest" ? ["jsonl"] : []).map(
      (part) => ({ path: `/r/${prefix}.1.${part}`, text }),
    );
  const evidence = { directory: "/p", hasPassed: true, stdout: text, stderr: "", isOutputCut: false };
  const naming = { folders: ["/p"], relative: (path) => path, mask: (words) => words };
  const reports = ["/p/junit.xml", "/p/target/surefire-reports/TEST-a.xml"].map((path) => ({ path, text }));
  collectLedger({ ...evidence, records, reports, read: () => undefined }, naming);
}

export const TARGETS: Record<string, { pieces: string[]; parse(text: string): unknown }> = {
  promise: {
    pieces: pieces(`<promise>¦</promise>¦DONE¦APPROVED¦NEEDFIX¦BLOCKED¦<think>¦</think>¦not ¦<¦>¦.¦${MARKDOWN}`),
    parse: (text) => [readSignal(text, "DONE"), readSignal(text, "BLOCKED", true), readVerdict(text)],
  },
  declarations: {
    pieces: pieces(`<test-changes>¦</test-changes>¦test/a.test.js¦/¦.¦<¦>¦${MARKDOWN}`),
    parse: (text) => [findDeclaration(readDeclarations(text), ["test/a.test.js"]), withoutDeclarations(text)],
  },
  ledgers: {
    pieces: pieces(
      'ok 1 - t\n¦not ok 2¦1..2\n¦TAP version 14\n¦# Subtest: ¦ # skip¦  ---\n¦=== RUN   TestA\n¦--- PASS: TestA (0s)\n¦--- FAIL: ¦PASS\n¦running 1 test\n¦test a ... ok\n¦test result: ok. 1 passed; 0 failed; 0 ignored¦   Running ¦(¦)¦error: ¦<testsuite>¦</testsuite>¦<testcase name="t"/>¦<testcase¦<![CDATA[¦&amp;¦{"event":"start"}\n¦{"event":"test","titles":["t"],"outcome":"passed","file":"file:///%"}\n¦\u001b[',
    ),
    parse: ledgerOf,
  },
  "Markdown plans": {
    pieces: pieces(
      `- [ ] ¦- [x] ¦## Task 1: ¦### ¦US-1¦Status: ¦done¦depends on ¦~~¦✅¦(¦---\n¦===¦Acceptance criteria¦${MARKDOWN}`,
    ),
    parse: (text) => parseBacklog(text, "plan.md"),
  },
  "JSON plans": { pieces: pieces(DATA), parse: (text) => parseBacklog(text, "prd.json") },
  "beads plans": {
    pieces: pieces(`{"id":"a","title":"t","issue_type":"epic"}\n¦${DATA}`),
    parse: (text) => parseBacklog(text, "issues.jsonl"),
  },
  "YAML plans": {
    pieces: pieces("tasks:\n¦- ¦title: ¦- title: t\n¦done: true¦&a ¦*a¦? ¦|\n¦[¦]¦{¦}¦# ¦---\n¦!!set ¦'¦,"),
    parse: (text) => parseBacklog(text, "tasks.yaml"),
  },
};
