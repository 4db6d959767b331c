import { toPrintable } from "../../lib/text.ts";
import { categorise, type FailureCategory } from "./category.ts";
import { makeExcerpt } from "./excerpt.ts";
import { countFailingTests, listFailingFiles } from "./failures.ts";
import { makeFingerprint } from "./fingerprint.ts";
import { shortenLine } from "./lines.ts";
import { Sampler } from "./sample.ts";

const LONGEST_LINE = 1000;
const LONE_SURROGATE = /\p{Cs}/gu;

interface OutputSummary {
  /** At most 6000 printable characters: all of a short output, else a sample of its errors, and its end. */
  excerpt: string;
  /** The number of failing tests, if the runner says that some failed. */
  failing?: number;
  /** Up to five failing test files, as printed. */
  files: string[];
  /** Equal for the same failure on two runs, in whichever folders. */
  fingerprint: string;
  category: FailureCategory;
}

/** Takes a check's output as it comes, in bounded memory, and sums it up. `folder` is where it ran. */
export function createSummary(folder = ""): { push(text: string): void; finish(): OutputSummary } {
  const sampler = new Sampler();
  return {
    push: (text) => sampler.push(text),
    finish(): OutputSummary {
      const sample = sampler.finish();
      const text = toPrintable(sample.text).replace(LONE_SURROGATE, "").replace(/^\n+/, "").trimEnd();
      const lines = text
        .split("\n")
        .map((line) => shortenLine(line.trim(), LONGEST_LINE))
        .filter(Boolean);
      const failing = countFailingTests(lines);
      const category = categorise(lines, failing);
      const hasFailingTests = failing !== undefined || category === "test_failure";
      const portable = folder ? lines.map((line) => line.replaceAll(folder, ".")) : lines;
      return {
        excerpt: makeExcerpt(text, { isComplete: sample.complete, hasFailingTests }),
        ...(failing === undefined ? {} : { failing }),
        files: listFailingFiles(lines),
        fingerprint: makeFingerprint(portable, sample.complete, failing),
        category,
      };
    },
  };
}
