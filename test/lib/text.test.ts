import fc from "fast-check";
import { expect, test } from "vitest";
import { keepEnds } from "../../src/lib/text.ts";

test("a long text keeps whole lines from both ends, and counts the others", () => {
  const lines = Array.from({ length: 100 }, (_, index) => `line ${index + 100}`);
  expect(keepEnds(lines.join("\n"), 80)).toBe(
    "line 100\nline 101\nline 102\nline 103\n[… 94 lines left out]\nline 198\nline 199",
  );
});

test("what is kept of any text is within the limit, and splits no character", () => {
  const piece = fc.tuple(fc.constantFrom("😀", "a", "\n", "word\n"), fc.nat(300));
  fc.assert(
    fc.property(fc.array(piece), fc.integer({ min: 50, max: 2000 }), (pieces, limit) => {
      const kept = keepEnds(pieces.map(([part, count]) => part.repeat(count)).join(""), limit);
      expect(kept.length).toBeLessThanOrEqual(limit);
      expect(kept).not.toMatch(/\p{Cs}/u);
    }),
  );
});
