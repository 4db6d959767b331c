// The dependencies that a change adds, or asks for in another version.
import { posix } from "node:path";
import { findManifestReader } from "../formats/manifests.ts";
import type { Dependency, Total } from "../formats/total.ts";
import type { Change, Comparisons } from "./workspace.ts";

/** Manifests that are programs, or in a form that no reader knows. */
const OTHER_MANIFEST =
  /^(Gemfile|Pipfile|setup\.(py|cfg)|build\.(gradle(\.kts)?|sbt)|libs\.versions\.toml|mix\.exs|Package\.swift|deno\.jsonc?|pubspec\.yaml|environment\.ya?ml|pnpm-workspace\.yaml|\.gitmodules|.*\.(gemspec|csproj))$/;
const VENDORED = /(^|\/)(node_modules|vendor)\//;

const getPackageName = (requirement: string): string => requirement.replace(/(?<=.)[\s<>=!~;[].*/s, "");

export async function findNewDependencies(
  snapshots: Pick<Comparisons, "read">,
  from: string,
  to: string,
  changes: readonly Change[],
): Promise<Pick<Total, "dependencies" | "unreadManifests">> {
  const dependencies: Dependency[] = [];
  const unreadManifests: string[] = [];
  for (const { path: manifest, status } of changes) {
    if (status === "deleted" || VENDORED.test(manifest)) continue;
    const read = findManifestReader(posix.basename(manifest));
    if (OTHER_MANIFEST.test(posix.basename(manifest))) unreadManifests.push(manifest);
    if (!read) continue;
    const texts = await Promise.all([from, to].map((tree) => snapshots.read(tree, manifest)));
    try {
      const [before = [], after = []] = texts.map((text) => (text ? read(text.replace(/^\ufeff/, "")) : []));
      const known = new Set(before.map(([, requirement]) => requirement));
      const earlier = new Map([...known].map((requirement) => [getPackageName(requirement), requirement]));
      for (const [group, requirement] of after.filter(([, each]) => !known.has(each)))
        dependencies.push({ manifest, group, requirement, was: earlier.get(getPackageName(requirement)) });
    } catch {
      unreadManifests.push(manifest);
    }
  }
  return { dependencies, unreadManifests };
}
