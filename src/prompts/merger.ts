import type { Setup } from "../formats/plan.ts";
import { takeHead, toOneLine } from "../lib/text.ts";
import { bullets, paragraphs } from "./parts.ts";

/** The last task of a Super Ralph run. */
export const MERGE_TEXT = paragraphs(
  "Separate agents have built the parts of the request under Background, and their work is in the files. Make it one coherent whole: connect the parts, remove duplicated code, and settle names and interfaces that disagree.",
  "Add no feature, and do not build parts that were skipped. If all fits already, change nothing and say so.",
);

/** What every role of a Super Ralph run is told of the whole. */
export function describeSuperBackground(request: string, setup: Setup): string {
  const decided = setup.decisions.map((text) => `Decided: ${text}`);
  const assumed = setup.assumptions.map((text) => `Assumed: ${text}`);
  return paragraphs(
    `The task is one part of this request:\n${takeHead(request, 8000)}`,
    takeHead(bullets([...decided, ...assumed]), 4000),
    setup.offLimits.length > 0 &&
      `Off limits, so do not read or change: ${toOneLine(setup.offLimits.join(", "), 1000)}`,
  );
}

export function describeParts(built: readonly string[], skipped: readonly string[]): string {
  return paragraphs(
    `## Parts built\n${takeHead(bullets(built), 4000)}`,
    skipped.length > 0 && `## Parts skipped\n${takeHead(bullets(skipped), 2000)}`,
  );
}
