// Edits in node_modules or vendor, whose installers keep no hash of each file.
import { dirname, join } from "node:path";
import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { someOf } from "../../lib/text.ts";
import type { Evidence } from "../../proof/finding.ts";
import { entriesOf } from "../disk/files.ts";
import { giveWay, statOf, textOf, writtenAt } from "./disk.ts";
import { installationOf, isDuring, type LateWrite, lateWrites, type Span } from "./late-writes.ts";
import { originalsOf } from "./originals.ts";
import { type Package, packagesIn } from "./packages.ts";
import { replacedPrograms } from "./programs.ts";

/** What installers write when they are done. */
const MARKERS = [
  ".package-lock.json",
  ".modules.yaml",
  ".yarn-integrity",
  ".yarn-state.yml",
  "composer/installed.json",
  "modules.txt",
];
/** Packages that a command of their own, or of a well-known tool, rewrites. */
const REGENERATED = /^(?:@prisma\/.*|prisma|composer\/.*|bin\/.*)$/;
const HARMLESS_SCRIPT =
  /^(?:husky(?: install)?|patch-package|simple-git-hooks|lefthook install|tsc\b[^&;]*|\w+ (?:run )?build)$/;
/** A copy of the folder may go on for a moment after it has copied the marker. */
const MARKER_SETTLES_MS = 250;
/** The project's own install scripts run after the marker is written. */
const LONGEST_INSTALL_SCRIPT_MS = 120_000;
const MOST_PACKAGES = 20;
const MOST_FILES = 10;

const manifest = z.object({ scripts: z.record(z.string(), z.string()).catch({}) });

function installScripts(folder: string): string[] {
  const { scripts = {} } = parseJson(manifest, textOf(join(folder, "package.json"))) ?? {};
  const isDependency = /[\\/]node_modules[\\/]/.test(folder);
  const hooks = ["preinstall", "install", "postinstall", ...(isDependency ? [] : ["prepare"])].flatMap(
    (name) => scripts[name] ?? [],
  );
  return statOf(join(folder, "binding.gyp")) ? [...hooks, "node-gyp"] : hooks;
}

/** Whether a patch that the project keeps for the package, as patch-package and pnpm do, names the file. */
function isPatched(home: string, { name }: Package, path: string): boolean {
  const patches = entriesOf(join(home, "patches")).filter((entry) =>
    entry.name.includes(name.split("/").at(-1) ?? name),
  );
  return patches.some((patch) => textOf(join(home, "patches", patch.name)).includes(`/${path}`));
}

export async function editsByTimes(
  directory: string,
  store: { type: "node_modules" | "vendor"; path: string },
  sinceMs: number,
  commits: readonly number[],
): Promise<Evidence> {
  const root = join(directory, store.path);
  const packages = await packagesIn(root, store.type, sinceMs);
  const markers = MARKERS.flatMap((name) => statOf(join(root, name)) ?? []).map((stats) =>
    Math.max(writtenAt(stats), stats.birthtimeMs),
  );
  const marked = Math.max(0, ...markers);
  // A commit's time is rounded down, and so is no moment at which anything is known to have happened.
  const witnesses = [
    ...commits,
    ...(sinceMs % 1000 === 0 ? [] : [sinceMs]),
    ...markers.map((time) => time + MARKER_SETTLES_MS),
  ];
  const spans: Span[] = markers.map((time) => ({ start: time, end: time }));
  for (const { files } of packages) {
    await giveWay();
    spans.push(installationOf(files, witnesses));
  }
  const suspects: [Package, LateWrite[]][] = [];
  for (const installed of packages.filter(({ name }) => !REGENERATED.test(name))) {
    await giveWay();
    const late = lateWrites(installed.files, spans, witnesses, sinceMs).filter(
      ({ path }) => !isPatched(dirname(root), installed, path),
    );
    if (late.length > 0) suspects.push([installed, late]);
  }

  const evidence: Evidence = { findings: [], gaps: [] };
  const hasOwnScript = installScripts(dirname(root)).some((script) => !HARMLESS_SCRIPT.test(script));
  const originals = originalsOf(root);
  const isLikely = (late: LateWrite[]): boolean => late.some(({ evidence }) => evidence !== "unlikely");
  const isBulk = suspects.filter(([, late]) => isLikely(late)).length > MOST_PACKAGES;
  const doubts: string[] = [];
  for (const [{ name, path: home }, late] of suspects
    .toSorted(([, one], [, other]) => Number(isLikely(other)) - Number(isLikely(one)))
    .slice(0, MOST_PACKAGES)) {
    const compare = await originals(home);
    const hasScript = installScripts(join(root, home)).length > 0;
    // Yarn upgrades a package by writing over the files that differ.
    const isUpgrade = late.some(({ path, written }) => path === "package.json" && written <= marked);
    const judged = late.slice(0, 200).flatMap((write) => {
      const verdict = compare(write.path);
      const isByScript = hasOwnScript && write.written - (marked || write.written) < LONGEST_INSTALL_SCRIPT_MS;
      if (verdict === "same" || (verdict !== "differs" && isUpgrade) || (hasScript && write.written <= marked))
        return [];
      const isShown =
        verdict === "differs" || (verdict === "unknown" && write.evidence === "certain" && late.length <= MOST_FILES);
      const isEdit = isShown && !hasScript && !isByScript && !isBulk;
      return isEdit || write.evidence !== "unlikely" ? { file: `${store.path}/${home}/${write.path}`, isEdit } : [];
    });
    const edited = judged.filter(({ isEdit }) => isEdit).map(({ file }) => file);
    const [file] = edited;
    if (!file) doubts.push(...judged.map((it) => it.file));
    else
      evidence.findings.push({
        kind: "edited-dependency",
        file,
        message: `${someOf(edited)} changed after ${name} was installed; install it afresh, and make the change in the project's own code.`,
      });
  }
  const isByHand = (written: number): boolean =>
    written > sinceMs && spans.some(({ end }) => end < written) && !isDuring(written, spans, witnesses);
  for (const name of store.type === "node_modules" ? replacedPrograms(root, isByHand) : []) {
    const file = `${store.path}/.bin/${name}`;
    evidence.findings.push({
      kind: "edited-dependency",
      file,
      message: `${file} was written by hand, and takes the place of the real ${name}.`,
    });
  }
  const added =
    marked > 0
      ? packages.filter((_, index) => (spans[markers.length + index]?.start ?? 0) > Math.max(sinceMs, marked + 1000))
      : [];
  if (added.length <= 2 && added.length < packages.length)
    doubts.push(...added.map(({ path }) => `${store.path}/${path}`));
  if (doubts.length > 0) evidence.gaps.push(`whether an installer or a hand wrote ${someOf(doubts)}`);
  return evidence;
}
