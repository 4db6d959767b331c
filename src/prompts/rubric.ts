import { bullets } from "./parts.ts";

/** By tier, from 1 to 3. */
const RUBRIC: Record<string, [string, string, string]> = {
  "Core function": ["strict", "strict", "strict"],
  "Errors and edge cases": ["skip", "moderate", "strict"],
  "Readability and security": ["lenient", "moderate", "strict"],
  Tests: ["the happy path", "the happy path and edge cases", "thorough"],
  Docs: ["skip", "comments where needed", "full"],
};

export function rubricText(tier: number): string {
  const rows = Object.entries(RUBRIC).map(([aspect, levels]) => `${aspect}: ${levels[tier - 1]}`);
  return `${bullets(rows)}\nStrict: any miss fails. Moderate: fails when it harms users. Lenient: fails only when flagrant. Skip: do not judge it.`;
}
