import { openSite } from "../adapters/disk/site.ts";
import { findChecks } from "../checks/find/index.ts";
import type { ProjectCheck } from "../checks/project-check.ts";
import type { Settings } from "../core/settings.ts";

/** The checks that a run would find in the folder, for what is said and asked before it starts. */
export async function findProjectChecks(
  directory: string,
  { check, detect, verify }: Pick<Settings, "check" | "detect" | "verify">,
): Promise<ProjectCheck[]> {
  return check && detect ? findChecks(await openSite(directory), verify) : [];
}
