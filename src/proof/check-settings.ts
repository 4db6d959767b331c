// What a change did to the scripts and settings that say what a check runs, and how strict it is.
import { dropDuplicates } from "../lib/collections.ts";
import type { ChangeToRead } from "./change.ts";
import type { Evidence } from "./finding.ts";
import { followChecks } from "./settings/checks.ts";
import { type CommandTraits, describeCommands } from "./settings/command-traits.ts";
import { findLooserSettings } from "./settings/configs.ts";
import { findLostSteps } from "./settings/lost-steps.ts";
import { type BuildChange, findBuildChanges } from "./settings/put-back/builds.ts";
import { putBackSettings } from "./settings/put-back/files.ts";
import { findShadows } from "./settings/shadows.ts";
import { findChangedUses } from "./settings/uses.ts";
import { findEditedVendored } from "./settings/vendored.ts";
import { findLooserWorkflows } from "./settings/workflows.ts";

export interface SettingsReading extends Evidence {
  /** Every changed script or setting of a check, with its old text. Undefined for a file that is new. */
  settings: Map<string, string | undefined>;
  /** The changed scripts and settings whose change may be needed to build the new code. */
  buildChanges: Map<string, BuildChange>;
  traits: Map<string, CommandTraits>;
}

export async function readSettings(change: ChangeToRead): Promise<SettingsReading> {
  const checks = await followChecks(change);
  const uses = await findChangedUses(checks);
  const configs = await findLooserSettings(uses, checks);
  const findings = [
    ...(await findLostSteps(checks)),
    ...configs.findings,
    ...(await findShadows(checks)),
    ...(await findLooserWorkflows(checks)),
    ...findEditedVendored(checks),
  ];
  const settings = await putBackSettings(checks, uses);
  const unsuspected = [...settings.keys()].filter((path) => !findings.some(({ file }) => file === path));
  return {
    findings: dropDuplicates(findings, ({ file, message }) => `${file} ${message}`),
    gaps: [...new Set(configs.gaps)],
    settings,
    buildChanges: await findBuildChanges(unsuspected, checks),
    traits: describeCommands(change.commands, checks),
  };
}
