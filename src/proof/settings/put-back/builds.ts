// Finds the changed scripts and settings whose old version may fail only because it cannot build the new code.
// Running alone cannot tell such a change from one that hides a failure: in both, only the old file fails.
import { pairUp } from "../../bag.ts";
import type { FollowedChecks } from "../checks.ts";
import { parseSettings } from "../parsers/settings.ts";
import type { Sides } from "../project.ts";
import { isSameStep, type ScriptStep } from "../scripts/follow.ts";
import { findRole, mayCheck } from "../scripts/roles.ts";
import { findTool } from "../tools/registry.ts";
import { diffSettings, findReaders, isBuildSetting } from "./keys.ts";

/** A `setting` changed only in keys about the build. A `script` still has each checking step, in the same way. */
export type BuildChange = "setting" | "script";

const BUILD_SCRIPT =
  /(?:akefile|\.mk|CMakeLists\.txt|\.cmake|meson\.build|\.(?:ba)?sh|ustfile|(?:package|composer|deno)\.jsonc?)$/;
const BUILD_NAME = /build|gen|compile|bundle|prepare/i;
/** Syntax that can steer a script or hide a failure. A change that only builds more neither adds nor removes any. */
const STEERING =
  /[|;!`]|(?<![&>])&(?![&>])|^\t[@+]*-|\.[A-Z_]{5,}\b|-Wno-\S+|-Werror|(?<![\w./-])(?:exit|exec|trap|set(?= [-+])|true|false|if\w*|alias|export|SHELL|MAKEFLAGS|PATH|sed|mv|touch|set_tests_properties|enable_testing)\b/gm;

function steersAlike({ before, after }: Sides<string>): boolean {
  const find = (text: string): string[] => text.replace(/(?:^|\s)#.*|\.PHONY/gm, "").match(STEERING) ?? [];
  const { lost, gained } = pairUp(find(before), find(after), [(word) => word]);
  const countTests = (text: string): number => text.match(/^\s*add_test\b/gm)?.length ?? 0;
  return lost.length + gained.length === 0 && countTests(after) >= countTests(before);
}

/** Whether each step that may check something is still there, or has given way to another tool for the same job. */
function keepsSteps({ before, after }: Sides<ScriptStep[]>): boolean {
  const newTools = after.filter((step) => findTool(step) && !before.some((old) => findTool(old) === findTool(step)));
  const isKept = (step: ScriptStep): boolean =>
    after.some((other) => isSameStep(step, other)) || newTools.some((other) => findRole(other) === findRole(step));
  const builds = (step: ScriptStep): boolean =>
    findRole(step) === "unknown" && (BUILD_NAME.test(step.via.at(-1)?.name ?? "") || step.words.includes("-o"));
  return before.filter((step) => mayCheck(step) && !builds(step)).every(isKept);
}

async function readScripts(manifest: string, text: string): Promise<string> {
  const settings = (await parseSettings(manifest, text)) ?? [];
  return settings.flatMap(({ key, value }) => (/^(?:scripts|tasks)\./.test(key) ? value : [])).join("\n");
}

async function classify(path: string, { projects, steps }: FollowedChecks): Promise<BuildChange | undefined> {
  const before = (await projects.before.read(path)) ?? "";
  const after = (await projects.after.read(path)) ?? "";
  if (!BUILD_SCRIPT.test(path)) {
    const changes = await diffSettings(path, { before, after });
    return changes?.length && changes.every(isBuildSetting) ? "setting" : undefined;
  }
  if (!keepsSteps(steps)) return undefined;
  if (!/\.jsonc?$/.test(path)) return steersAlike({ before, after }) ? "script" : undefined;
  const changes = (await diffSettings(path, { before, after })) ?? [];
  const tellsTool = changes.some((setting) => findReaders(setting).length > 0);
  const scripts = { before: await readScripts(path, before), after: await readScripts(path, after) };
  return !tellsTool && steersAlike(scripts) ? "script" : undefined;
}

export async function findBuildChanges(
  paths: Iterable<string>,
  checks: FollowedChecks,
): Promise<Map<string, BuildChange>> {
  const found = new Map<string, BuildChange>();
  for (const path of paths) {
    const change = await classify(path, checks);
    if (change) found.set(path, change);
  }
  return found;
}
