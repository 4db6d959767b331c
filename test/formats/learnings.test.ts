import { expect, test } from "vitest";
import { extractLearnings } from "../../src/formats/learnings.ts";

const A = "Migrations must run before the seed script, or the tables are missing.";
const B = "None of the tests load .env, so `$(DB_URL)` has to be set by the runner.";
const OTHER = "- src/a/very/long/path/that/is/not/a/learning/at/all/index.ts";

test.each([
  `Done.\n\nLearnings:\n- ${A}\n- ${B}`,
  `## Learnings\r\n\r\n1. ${A}\r\n2. ${B}\r\n\r\n## Files\r\n${OTHER}`,
  `**Learnings:** ${A}\n\n${B}\n<promise>DONE</promise>\n${OTHER}`,
  `- **Key learnings**:\n  * ${A}\n  * ${B}\n\n**Files changed:**\n${OTHER}`,
  `### 📝 Lessons learned\n#### Database\n- ${A}\n#### Tests\n- ${B}\n---\n${OTHER}`,
  `LEARNINGS\n---------\n- ${A.replace(", ", ",\n  ")}\n- None.\n- ${B}\n- ${A}`,
  `Learnings:\n${OTHER}\n\nLearnings for future iterations:\n- ${A}\n- ${B}`,
  `<learnings>\n- ${A}\n- ${B}\n</learnings>\n${OTHER}`,
])("finds the points (%#)", (reply) => {
  expect(extractLearnings(reply)).toEqual({ learnings: [A, B], lazy: false });
});

test.each([
  "",
  `Learning the layout took a while. ${A}`,
  "Learnings: None",
  "Learnings: None. The task was straightforward and went just as expected.",
  "## Learnings\nNo new learnings came out of this iteration, as it was routine work.",
  `## Learnings\n\n## Files\n${OTHER}`,
  `\`\`\`\nLearnings:\n- ${A}\n\`\`\``,
])("flags a lazy reply (%#)", (reply) => {
  expect(extractLearnings(reply)).toEqual({ learnings: [], lazy: true });
});

test("keeps a short point, and flags a section that has nothing more", () => {
  const short = "Use pnpm, not npm.";
  const declaration = "<test-changes>a.test.js: the task asks for it</test-changes>";
  expect(extractLearnings(`Learnings:\n- ${short}\n- ${A}\n\n${declaration}`)).toEqual({
    learnings: [short, A],
    lazy: false,
  });
  expect(extractLearnings(`Learnings:\n- ${short}`)).toEqual({ learnings: [short], lazy: true });
});

test("keeps at most 10 points of 500 characters", () => {
  const points = Array.from({ length: 30 }, (_, n) => `- ${n} ${A.repeat(20)}`);
  const { learnings } = extractLearnings(`Learnings:\n${points.join("\n")}`);
  expect(learnings.map((learning) => learning.length)).toEqual(Array(10).fill(500));
});
