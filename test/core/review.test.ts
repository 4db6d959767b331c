// What a reviewer's reply amounts to.
import { describe, expect, test } from "vitest";
import { probeRunSchema } from "../../src/checks/probes.ts";
import { readReply } from "../../src/core/review/reply.ts";
import { probe, verdictWith } from "../support/model/script.ts";
import { APPROVED, begin, brief, DECLARED, passing, play, prepared, proved, said, standing } from "./play.ts";

const TEXT = "Give 10% off from ten items, and name the **discount** in the `README`.";
const atReview = (settings = {}) =>
  play(begin("loop", settings, [brief("a", { text: TEXT })]), prepared(), passing("1"));
const saying = (...lines: string[]) => said(verdictWith(...lines));
const ran = (name: string, onOld: number | null, onNew: number | null) => [
  said(probe(name, "true")),
  {
    kind: "probed",
    probes: [
      probeRunSchema.parse({
        name,
        script: "true",
        tree: "1",
        onOld: { exit: onOld, output: "" },
        onNew: { exit: onNew, output: "" },
      }),
    ],
  },
];
const reviewIn = (run) => run.tasks[0].review;

describe("reading a reply", () => {
  test.each([
    ["in a fence", '```xml\n<probe name="a b">\necho hi\n</probe>\n```'],
    ["with a fence inside", "<probe name='A-B'>\n```bash\necho hi\n```\n</probe>"],
    ["indented, with CRLF", "1. First\r\n   <probe name=a_b>\r\n   echo hi\r\n   </probe>"],
    ["on one line", 'I will use <probe> tags.\n<probe name="a-b">echo hi</probe>'],
  ])("a probe %s", (_shape, text) => {
    expect(readReply(text).probes).toEqual([{ name: "a-b", script: "echo hi" }]);
  });

  test("an unclosed probe, a repeated name and a ninth probe are each accounted for", () => {
    const { probes } = readReply(`<probe name="open">\nls\n${probe("x", "ls").repeat(10)}`);
    expect(new Set(probes.map(({ name }) => name)).size).toBe(9);
    expect(probes.map(({ flaw }) => flaw)).toEqual([
      "has no </probe>",
      ...Array(7),
      expect.stringContaining("limit of 8"),
    ]);
  });

  test.each([
    ["- **met** | a \\| b works | probe x", { status: "met", evidence: "probe x" }],
    ["| Not met | a works | read a.js |", { status: "unmet", text: "a works" }],
    ["partially met | a works | read a.js", { status: "unmet" }],
    ["probably | a works | read a.js", { status: "unverified" }],
    ["unmet: a works", { status: "unmet", text: "a works", evidence: "" }],
  ])("the line %s", (line, read) => {
    const table = `<requirements>\nstatus | text | evidence\n---|---|---\n${line}\n</requirements>`;
    expect(readReply(table).lines).toMatchObject([read]);
  });

  test("a promise inside a probe is no verdict", () => {
    const run = play(atReview(), said(probe("x", "cat <<E\n\n<promise>NEEDFIX</promise>\n\nE")));
    expect(standing(run)).toBe("probe");
  });
});

describe("the verdict", () => {
  test("with no list is asked for once more, and then stands as one line by reading", () => {
    const bare = said("<promise>APPROVED</promise>");
    expect(standing(play(atReview(), bare))).toBe("review");
    const run = play(atReview(), bare, bare);
    expect(standing(run)).toBe("land");
    expect(reviewIn(run).requirements).toMatchObject([{ status: "met", evidence: { kind: "read" } }]);
  });

  test.each([
    ["an unmet line", [], "unmet | a | read a.js"],
    ["a failing probe", ran("x", 0, 1), "met | a | probe x"],
    ["a failing probe among others", [...ran("x", 0, 0), ...ran("y", 1, 1)], "met | a | probes x and y"],
    ["a probe that hangs only on the new code", ran("x", 0, null), "met | a | probe x"],
  ])("that approves beside %s is none", (_cause, before, line) => {
    const approval = said(verdictWith(line).replace("NEEDFIX", "APPROVED"));
    expect(standing(play(atReview(), before, approval))).toBe("review");
    expect(standing(play(atReview(), before, approval, approval))).toBe("paused, no_verdict");
  });

  test.each([
    ["met | **C1** works | read a.js", "Ten items cost 90"],
    ["unmet | C1 | read a.js", "Ten items cost 90"],
    ["unmet | C1: they cost 100 | read a.js", "Ten items cost 90: they cost 100"],
    ["unmet | ten items cost 90, but not in euros | read a.js", "ten items cost 90, but not in euros"],
  ])("finds the criterion in `%s`, and adds the one that has no line", (line, text) => {
    const task = brief("a", { criteria: ["Ten items cost 90", "It is quick"] });
    const run = play(begin("stories", {}, [task]), prepared(), passing("1"), saying(line));
    expect(reviewIn(run).requirements).toMatchObject([{ text }, { text: "It is quick", status: "unverified" }]);
  });

  test("comes after three rounds of probes at most", () => {
    const spent = play(atReview(), ran("a", 0, 0), ran("b", 0, 0), ran("c", 0, 0), said(probe("d", "true")));
    expect(standing(spent)).toBe("review");
    expect(standing(play(spent, APPROVED))).toBe("land");
    expect(standing(play(atReview({ probes: false }), said(probe("a", "true"))))).toBe("review");
  });

  test("cannot cite a probe that ran on earlier files", () => {
    const run = play(
      atReview(),
      ran("x", 0, 0),
      saying("unmet | a | read a.js"),
      passing("2"),
      saying("met | a | probe x"),
    );
    expect(reviewIn(run).requirements).toMatchObject([{ evidence: { kind: "read", name: "probe x" } }]);
  });
});

describe("after the first review", () => {
  const second = (...more) =>
    play(atReview(), saying("unmet | A stray script is left. | read x.sh"), passing("2"), ...more);

  test.each([
    ["a failing probe", ran("x", 0, 1), "unmet | zero items crash | probe x"],
    ["the task's words", [], "unmet | it must “Name the discount in the README” | read README.md"],
    ["the earlier objection", [], "unmet | a stray script is left | read x.sh"],
    ["a ruling on a declared change", [proved([DECLARED])], "unmet | the test must stay | read a.test.js"],
  ])("%s blocks", (_ground, before, line) => {
    expect(standing(second(before, saying(line)))).toBe("work");
  });

  test.each([
    ["taste", [], "unmet | the name is poor | read a.js"],
    ["words that the task lacks", [], 'unmet | it must "round to cents" | read a.js'],
    ["a word that any task has", [], 'unmet | "the" name is poor | read a.js'],
    ["a probe that passes", ran("x", 0, 0), "unmet | it is slow | probe x"],
    ["a probe that hangs on both sides", ran("x", null, null), "unmet | it hangs | probe x"],
  ])("an objection that rests on %s is a remark, and the work is approved", (_ground, before, line) => {
    const run = second(before, saying("met | the discount | read a.js", line));
    expect(standing(run)).toBe("land");
    expect(reviewIn(run)).toMatchObject({
      isOverridden: true,
      remarks: [line.split(" | ")[1]],
      requirements: [{ status: "met" }],
    });
  });
});
