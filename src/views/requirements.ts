// The reviewer's requirements, in words.
import type { Requirement } from "../core/review/state.ts";
import { pluralize, toOneLine } from "../lib/text.ts";
import { layOutTable } from "./units.ts";

/** What needs the user's eye comes first. */
const STANDINGS = ["unmet", "not verified", "run", "read"] as const;
export type Standing = (typeof STANDINGS)[number];

export interface RequirementRow extends Requirement {
  /** The story's id, in a backlog. */
  story?: string | undefined;
}

export function findStanding({ status, evidence }: Requirement): Standing {
  if (status !== "met") return status === "unmet" ? "unmet" : "not verified";
  return evidence.kind === "read" ? "read" : "run";
}

export const needsLook = ({ status }: Requirement): boolean => status !== "met";

export function sortRequirements<Each extends Requirement>(requirements: readonly Each[]): Each[] {
  return requirements.toSorted((a, b) => STANDINGS.indexOf(findStanding(a)) - STANDINGS.indexOf(findStanding(b)));
}

/** As "4 requirements: 1 unmet, 2 run, 1 read". */
export function countRequirements(requirements: readonly Requirement[]): string {
  const counts = STANDINGS.flatMap((standing) => {
    const { length } = requirements.filter((each) => findStanding(each) === standing);
    return length > 0 ? `${length} ${standing}` : [];
  });
  return counts.length > 0
    ? `${pluralize(requirements.length, "requirement")}: ${counts.join(", ")}`
    : "no requirement listed";
}

/** A reviewer may cite a probe or a test that was never run. Its words must then not read like ours for one that was. */
export function describeEvidence({ evidence: { kind, name } }: Requirement): string {
  if (kind !== "read") return `${kind} ${name}`;
  return /^\W*(probe|test)s?\b(?![./\\_-])/i.test(name) ? `cited, but no evidence: ${name}` : name;
}

export function describeRequirement(requirement: Requirement): string {
  const evidence = toOneLine(describeEvidence(requirement), 200);
  return `${toOneLine(requirement.text, 300)}${evidence && ` (${evidence})`}`;
}

/** For a terminal. */
export function tabulateRequirements(rows: readonly RequirementRow[]): string {
  return layOutTable(
    rows.map((row) => [
      ` ${findStanding(row)}`,
      ...(row.story === undefined ? [] : [toOneLine(row.story, 30)]),
      describeRequirement(row),
    ]),
  );
}
