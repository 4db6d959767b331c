// A folder that takes the place of a folder of the user's, and links to the parts of it that the sandbox shows.
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { placeLink } from "../copies/mirror.ts";
import { listFolder, makePrivateFolder, PRIVATE_FILE, replaceFile } from "../disk/files.ts";
import { isWithin, toRealPath } from "../disk/paths.ts";
import { readStats, remove } from "../git/disk.ts";
import { removePlantedLinks } from "./confinement.ts";
import { findRule, isShown, type Rule } from "./rules.ts";

/** Makes `to` show what the sandbox shows at `from`. If that is nothing, a link from an earlier run is removed. */
export function placeStandIn(from: string, to: string, rules: readonly Rule[]): void {
  const made = rules.find((rule) => rule.access === "link" && rule.path === from);
  const real = toRealPath(made?.access === "link" && made.source.startsWith("/") ? made.source : from);
  const rule = findRule(rules, real);
  removePlantedLinks(dirname(to));
  if (!rule || rule.access === "none" || !readStats(real)) {
    if (readStats(to)?.isSymbolicLink()) remove(to);
    return;
  }
  makePrivateFolder(dirname(to));
  if (rule.access === "copy") {
    remove(to);
    replaceFile(to, readFileSync(rule.source), false, PRIVATE_FILE);
  } else placeLink(to, real);
}

/** Like `placeStandIn`, for all that is shown in the folder, but for the names at its top that are `skipped`. */
export function fillStandIn(users: string, own: string, rules: readonly Rule[], skipped = /^$/): void {
  const folder = toRealPath(users);
  const inside = rules.filter(
    ({ path, access }) => access !== "none" && access !== "overlay" && isWithin(folder, path),
  );
  const paths = isShown(rules, folder)
    ? listFolder(folder).map((name) => join(folder, name))
    : inside.map(({ path }) => path);
  const outermost = paths.filter((path) => !paths.some((other) => other !== path && isWithin(other, path)));
  const earlier = listFolder(own).filter((name) => readStats(own, name)?.isSymbolicLink());
  for (const name of new Set([...earlier, ...outermost.map((path) => relative(folder, path))]))
    if (!skipped.test(name.replace(/\/.*/, ""))) placeStandIn(join(folder, name), join(own, name), rules);
}
