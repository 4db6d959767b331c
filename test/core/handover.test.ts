import { expect, test } from "vitest";
import { addToHandover, type HandoverNote } from "../../src/core/handover.ts";

const addAll = (replies: string[]) =>
  replies.reduce((notes: HandoverNote[], reply, index) => addToHandover(notes, index + 1, reply), []);
const report = (n: number) =>
  `I moved part ${n} to the new client. ${"Its callers were updated too. ".repeat(8)}`.trim();

test("an early warning outlasts a night of reports, marked or not, within the budget", () => {
  const replies = Array.from({ length: 100 }, (_, index) => report(index + 1));
  replies[1] += "\n\n**Warning:** the seed script empties the database.\n\n- Don't upgrade zod.\n- Part 3 is next.";
  const notes = addAll(replies);
  expect(notes.slice(0, 2)).toEqual([
    { n: 2, text: "**Warning:** the seed script empties the database." },
    { n: 2, text: "Don't upgrade zod." },
  ]);
  expect(notes.at(-1)).toEqual({ n: 100, text: report(100) });
  expect(notes.map(({ n, text }) => `#${n}: ${text}`).join("\n").length).toBeLessThanOrEqual(4000);
});

test("a marked warning outlasts later words of caution, and one that is repeated is kept once", () => {
  const warning = "Warning: the seed script empties the database.";
  const later = Array.from({ length: 50 }, (_, index) => `${report(index)} That is not all.`);
  const notes = addAll([warning, warning, ...later]);
  expect(notes.filter(({ text }) => text === warning)).toEqual([{ n: 2, text: warning }]);
});

test("a warning inside a long paragraph is kept, and quoted output is left out", () => {
  const reply = `${report(1)} Never run the seed script. ${report(2)}\n\n\`\`\`\nwarning: unused import\n\`\`\``;
  const texts = addAll([reply]).map(({ text }) => text);
  expect(texts).toContain("Never run the seed script.");
  expect(texts.join("\n")).not.toContain("unused import");
});
