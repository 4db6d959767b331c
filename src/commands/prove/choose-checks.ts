// The checks of `ralph-loop prove`. A change must not choose its own, so the base's settings hold, and the base's
// checks are run beside those that the change adds.
import { openSite } from "../../adapters/disk/site.ts";
import { findChecks } from "../../checks/find/index.ts";
import { addChecks, type ProjectCheck } from "../../checks/project-check.ts";
import type { WantedCheck } from "../../checks/standing.ts";
import { listWanted } from "../../checks/wanted.ts";
import { listCommands } from "../../core/checks.ts";
import type { Settings } from "../../core/settings.ts";
import type { Workspace } from "../../engine/workspace.ts";
import { InputError } from "../../lib/errors.ts";
import type { Host } from "../../lifecycle/host.ts";
import { expandAuto, mergeSettings } from "../config.ts";
import { CONFIG_FILE } from "../config-file.ts";
import type { Options } from "../options.ts";

export interface ChosenChecks {
  wanted: WantedCheck[];
  /** The user named a check with --verify. */
  isNamed: boolean;
  requireTests: boolean;
  timeoutMs: number;
  /** As the base has them, with the flags over them. */
  settings: Settings;
}

/** `base` is a snapshot, and `changed` are the paths in which the working tree differs from it. */
export type ChooseChecks = (workspace: Workspace, base: string, changed: readonly string[]) => Promise<ChosenChecks>;

async function findOnBothSides(
  workspace: Workspace,
  base: string,
  changed: readonly string[],
  named: readonly string[],
): Promise<ProjectCheck[]> {
  const site = await openSite(workspace.directory);
  const changedPaths = new Set(changed);
  const paths = await workspace.paths(base);
  const basePaths = new Set(paths);
  const before = await findChecks(
    {
      paths,
      read: (path) => (changedPaths.has(path) ? workspace.read(base, path) : site.read(path)),
      isOnDisk: (path) => (changedPaths.has(path) ? basePaths.has(path) : site.isOnDisk(path)),
      hasProgram: (name) => site.hasProgram(name),
    },
    named,
  );
  return addChecks(before, await findChecks(site, named, before));
}

export function createChooser(options: Options, host: Host): ChooseChecks {
  return async (workspace, base, changed) => {
    const isReconfigured = changed.includes(CONFIG_FILE.replace("\\", "/"));
    const { directory } = isReconfigured ? await workspace.copyToScratch(base, "review") : host;
    const { settings } = mergeSettings(options, { ...host, directory });
    const verify = await expandAuto(settings.verify, host.directory);
    const { check, detect, knownFailures, requireTests = false, verifyTimeout } = settings;
    const project = check && detect ? await findOnBothSides(workspace, base, changed, verify) : [];
    const wanted = listWanted(verify, project, knownFailures);
    if (requireTests && !options.static && !wanted.some(({ kind }) => kind === "tests"))
      throw new InputError(
        '--require-tests needs a check, and no test command was found. Name one, as in --verify "npm test".',
      );
    if (!options.static && wanted.length > 0) await host.approve?.(listCommands(wanted));
    return { wanted, isNamed: verify.length > 0, requireTests, timeoutMs: verifyTimeout, settings };
  };
}
