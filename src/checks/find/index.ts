// Finds a project's own checks from its files: the test suites, and the type and lint checks that it names.
import type { ProjectCheck } from "../project-check.ts";
import { findCover } from "./cover.ts";
import { spellInFolder } from "./lines.ts";
import type { Site } from "./site.ts";
import { findStaticChecks } from "./static-checks.ts";
import { findSuites } from "./suites/index.ts";
import { surveySite } from "./survey.ts";

const ORDER = ["tests", "types", "lint"];

/**
 * Tests first, then types, then lint. `named` are the user's own commands, which may cover a check.
 * `known` are the checks that were found earlier.
 */
export async function findChecks(
  site: Site,
  named: readonly string[],
  known: readonly ProjectCheck[] = [],
): Promise<ProjectCheck[]> {
  const survey = await surveySite(site);
  const knownCommands = known.map(({ command }) => command);
  const suites = await findSuites(survey, knownCommands);
  const found = [...suites, ...(await findStaticChecks(survey, suites))];
  found.sort((one, other) => ORDER.indexOf(one.kind) - ORDER.indexOf(other.kind));
  const checks: ProjectCheck[] = [];
  for (const check of found) {
    const command = spellInFolder(check.folder, check.line);
    const cover = await findCover(survey.layout, command, check, named);
    checks.push({
      command,
      kind: check.kind,
      key: `${check.name} in ${check.folder}`,
      ...(check.builds && { builds: true }),
      ...cover,
    });
  }
  return checks;
}
