// What a sandbox allows, in terms that each system's own program can be given.
import { sep } from "node:path";

/** All that no rule names can be read, and not written. Paths are real. */
export interface Rule {
  path: string;
  /** What is written to an `overlay` is gone when the command ends. Only bubblewrap 0.11 and later has those. */
  access: "write" | "overlay" | "read" | "none";
}

export interface Backend {
  program: string;
  /** The arguments that go before the command. */
  argumentsFor(rules: readonly Rule[]): string[];
  /** The command is in a session of its own, and the program kills it at once when it is itself told to stop. */
  isolatesProcesses: boolean;
  mayHaveOverlays: boolean;
  /** What to do if the program is missing, and if it fails with these words. */
  howToInstall: string;
  remedyFor(output: string): string;
}

/** In the order in which they apply: a rule for a deeper path wins, and of two for one path the later. */
export function ordered(rules: readonly Rule[]): Rule[] {
  const distinct = new Map(rules.map((rule) => [rule.path, rule]));
  return [...distinct.values()].sort((a, b) => a.path.split(sep).length - b.path.split(sep).length);
}
