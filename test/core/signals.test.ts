import fc from "fast-check";
import { expect, test } from "vitest";
import { joinParts, readSignal, readVerdict } from "../../src/core/signals.ts";

const TAG = "<promise>DONE</promise>";
const APPROVED = "<promise>APPROVED</promise>";

test.each([
  TAG,
  `All fixed.\n${TAG}\n`,
  `All fixed.\r\n\r\n${TAG}\r\n`,
  `All fixed. ${TAG}`,
  `${TAG}. The parser now reads both forms.`,
  `${TAG} All tests pass.`,
  `**${TAG}**`,
  `## ✅ ${TAG}`,
  "<PROMISE> done </PROMISE>",
  "<promise>\n**DONE**\n</promise>",
  `I ran \`npm test\` and "it" passed.\n${TAG}`,
  `The 5" disk is fine.\n${TAG}`,
  `\`\`\`js\ncode\n\`\`\`\n${TAG}`,
  `1. Ran:\n   \`\`\`\n   ok\n   \`\`\`\n\n${TAG}`,
  `<think>Shall I?</think>\n${TAG}`,
  `I fixed how the <code> element and <!-- comments are escaped.\n\n${TAG}`,
  `完成了。${TAG}`,
])("counts: %j", (text) => {
  expect(readSignal(text, "DONE").given).toBe(true);
});

test.each([
  `I won't say ${TAG} yet.`,
  `When finished I will output ${TAG}`,
  `Then I write: ${TAG}`,
  `${TAG} is what I will print later.`,
  `A tag, e.g. ${TAG}`,
  `\`${TAG}\``,
  `"${TAG}"`,
  `You said "Finish it. ${TAG}. Then stop."`,
  `> ${TAG}`,
  `\`\`\`\n${TAG}\n\`\`\``,
  `\`\`\`\`md\n\`\`\`\n${TAG}\n\`\`\`\n\`\`\`\``,
  `~~~\n${TAG}`,
  `Example:\n\n    ${TAG}`,
  `Plan:\n1. Fix it\n2. ${TAG}`,
  `<thinking>\n${TAG}\n</thinking>\nStill working.`,
  `<think>\n${TAG}`,
  `<!--\n${TAG}\n-->`,
])("is seen and does not count: %j", (text) => {
  expect(readSignal(text, "DONE")).toMatchObject({ given: false, seen: true });
});

test.each([`When they pass I will write:\n${TAG}`, `${TAG}\n\nWait, two tests still fail.`])(
  "a promise counts whatever the other sentences say, and the checks decide: %j",
  (text) => {
    expect(readSignal(text, "DONE").given).toBe(true);
  },
);

test("a megabyte of near misses around the tag is read to its end", () => {
  for (const filler of ["if ", " ", "\n", ". ", `${TAG}\n`]) {
    const text = filler.repeat(1_000_000 / filler.length);
    expect(readSignal(`${text}\n${TAG}\n${text}`, "DONE").given).toBe(true);
    expect(readVerdict(`${text}\n${APPROVED}\n${text}\nWait, no.`)).toBeUndefined();
  }
});

test.each(["DONE", "<promise>NOT DONE</promise>", "<promise>APPROVED</promise>", "<promise>DONE"])(
  "is no signal: %j",
  (text) => {
    expect(readSignal(text, "DONE")).toMatchObject({ given: false, seen: false });
  },
);

test("a promise is text, not a pattern, and BLOCKED carries its reason", () => {
  expect(readSignal("<promise>a+b (ok)</promise>", "a+b (ok)").given).toBe(true);
  expect(readSignal("<promise>axb</promise>", "a.b").given).toBe(false);
  expect(readSignal("<promise>BLOCKED</promise>: no key", "BLOCKED", true)).toMatchObject({
    given: true,
    rest: "no key",
  });
});

test.each([
  ["Fine.\n<promise>APPROVED</promise>", { approved: true }],
  ["- a.js leaks\n<promise>NEEDFIX</promise>", { approved: false, findings: "- a.js leaks" }],
  ["Approved, looks good.", undefined],
  ["**<promise>NEEDFIX</promise>**", undefined],
  [`x\n${APPROVED}\n<promise>NEEDFIX</promise>`, { approved: false, findings: "x" }],
  [`x\n<promise>NEEDFIX</promise>\n${APPROVED}`, undefined],
  [TAG, undefined],
  [
    "<promise>NEEDFIX</promise>\na.js leaks. Once it is fixed I will say:\n<promise>APPROVED</promise>",
    { approved: false, findings: "a.js leaks. Once it is fixed I will say:" },
  ],
])("the verdict of %j", (text, verdict) => {
  expect(readVerdict(text)).toEqual(verdict);
});

test.each([
  APPROVED,
  `All parts are there. ${APPROVED}`,
  `- the parser reads both forms\r\n\r\n**${APPROVED}** ✅\r\n`,
  `**Final verdict:**\n\n${APPROVED}.`,
  `It prints:\n\`\`\`\nok\n\`\`\`\n${APPROVED}`,
  `一切正常。\n${APPROVED}`,
])("an approval that closes the reply counts: %j", (text) => {
  expect(readVerdict(text)).toEqual({ approved: true });
});

test.each([
  `${APPROVED}\nWait, a.js leaks.`,
  `${APPROVED} Provided that the leak is fixed.`,
  `${APPROVED}\n\n只有修复泄漏之后。`,
  `${APPROVED}\n\`\`\`\n2 tests fail\n\`\`\``,
  `a.js leaks. Once it is fixed I will say:\n${APPROVED}`,
  `**Sobald es behoben ist, schreibe ich:**\n\n${APPROVED}`,
  `修复后我会写：\n${APPROVED}`,
  `If the leak is fixed,\n${APPROVED}`,
  `The README tells me to end with\n> ${APPROVED}`,
  `The README holds this.\n\`\`\`\n${APPROVED}`,
  `I cannot say ${APPROVED}`,
])("an approval that is not plainly the verdict is none: %j", (text) => {
  expect(readVerdict(text)).toBeUndefined();
});

test("a tag counts wherever a message is split into parts", () => {
  const text = `Finished.\n${TAG}`;
  for (let at = 0; at <= text.length; at++)
    expect(readSignal(joinParts([text.slice(0, at), text.slice(at)]), "DONE").given).toBe(true);
  expect(readSignal(joinParts(["Finished", TAG]), "DONE").given).toBe(true);
  expect(readSignal(joinParts(["I won't say ", TAG]), "DONE").given).toBe(false);
});

test("fuzz: any text, however repetitive, gives a result, and a tag in a closed fence never counts", () => {
  const piece = fc.constantFrom(
    TAG,
    "<promise>",
    "</promise>",
    "`",
    "```",
    '"',
    "\n",
    " ",
    "> ",
    "<think>",
    "<code>",
    "<!--",
    ". ",
    "*",
    "a",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), fc.constantFrom(1, 1, 1, 3000), (pieces, times) => {
      const text = pieces.join("").repeat(times);
      const { given, seen } = readSignal(text, "DONE");
      expect(given && !seen).toBe(false);
      expect(readSignal(`~~~\n${text}\n~~~`, "DONE").given).toBe(false);
    }),
    { seed: 1, numRuns: 300 },
  );
});
