import { bullets } from "./parts.ts";

/** By tier, from 1 to 3. */
const RUBRIC = {
  "What the task asks for": ["all of it works", "all of it works", "all of it works"],
  "Errors and edge cases": ["not judged", "those that would harm users are handled", "all are handled"],
  "Readability and security": ["no flagrant fault", "no fault that would harm users", "no fault"],
  Tests: ["the usual case", "the usual case and the edge cases", "every criterion, edge case and error"],
  Docs: [
    "not judged",
    "comments where the code needs them",
    "comments on all that is public, and the README where the task names it",
  ],
} satisfies Record<string, [string, string, string]>;

export const describeRubric = (tier: number): string =>
  bullets(Object.entries(RUBRIC).map(([aspect, levels]) => `${aspect}: ${levels[tier - 1]}.`));

export const describeTestScope = (tier: number): string | undefined => RUBRIC.Tests[tier - 1];
