// Which checks must give evidence, and what is asked of each.
import type { ProjectCheck } from "./project-check.ts";
import type { WantedCheck } from "./standing.ts";

/**
 * The commands that the user `named` come first, and then the project's own, but for those that one of the named
 * covers. `knownFailures` is the option, which is undefined unless the user gave it.
 */
export function listWanted(
  named: readonly string[],
  project: readonly ProjectCheck[],
  knownFailures: boolean | undefined,
): WantedCheck[] {
  const mayBeUnchecked = knownFailures === true;
  const isNamed = (command: string | undefined): boolean => command !== undefined && named.includes(command);
  const isLeftOut = ({ kind, atStart, variedBy }: ProjectCheck): boolean =>
    atStart === "left-out" && (kind !== "tests" || isNamed(variedBy));
  const own = project.filter((check) => !isLeftOut(check) && !isNamed(check.command) && !isNamed(check.coveredBy));
  return [
    ...named.map((command): WantedCheck => {
      const kind = project.find((check) => check.command === command)?.kind ?? "tests";
      return { command, kind, mustPass: !knownFailures, mayBeUnchecked };
    }),
    ...own.map(({ command, kind, atStart, isGone, builds, variedBy }): WantedCheck => {
      const mustPass = atStart === "absent" || (knownFailures === false && kind === "tests");
      return { command, kind, mustPass, mayBeUnchecked, isGone, builds, hasStandIn: isNamed(variedBy) };
    }),
  ];
}
