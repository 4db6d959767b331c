// Edits in a Python environment, whose installers record a hash of each file.
import { createHash } from "node:crypto";
import { join, posix } from "node:path";
import { listSome } from "../../lib/text.ts";
import type { Evidence } from "../../proof/finding.ts";
import { TAMPERING } from "../../proof/settings/shadows.ts";
import { isInstallersPathFile } from "../copies/repoint.ts";
import { listEntries } from "../disk/files.ts";
import { giveWay } from "../disk/give-way.ts";
import { getWriteTime, readContent, readContentAsText, readStats, showsBirth } from "./disk.ts";
import { listSiteFolders } from "./undeclared.ts";

const RECORD_LINE = /^"?(.+?\.(?:pyi?|pth)|(?:\.\.\/)+bin\/[\w.-]+)"?,sha256=([\w-]+)/gm;
const LAUNCHER_CODE = /^from \S+ import .*\n(?:.*\n){0,6}? *sys\.exit\(\w/m;
const START_UP_FILE = /^(?:site|user)customize\.py$|\.pth$/;
const MOST_BYTES = 50_000_000;

interface Recorded {
  distribution: string;
  /** Several distributions may install the same file, and the last one wins. */
  hashes: string[];
  installedAt: number;
}

async function readRecords(site: string): Promise<Map<string, Recorded>> {
  const records = new Map<string, Recorded>();
  for (const { name } of listEntries(site).filter((entry) => entry.name.endsWith(".dist-info"))) {
    await giveWay();
    const record = join(site, name, "RECORD");
    const distribution = name.split("-")[0] ?? name;
    const installedAt = readStats(record)?.ctimeMs ?? 0;
    for (const [, path = "", hash = ""] of readContentAsText(record).matchAll(RECORD_LINE))
      records.set(path, { distribution, installedAt, hashes: [...(records.get(path)?.hashes ?? []), hash] });
  }
  return records;
}

interface Touched extends Recorded {
  path: string;
  size: number;
  /** How long after its record the file was changed. */
  lateness: number;
}

/** The recorded files that were written after `sinceMs` and after their installation, the latest first. */
async function listTouched(site: string, records: Map<string, Recorded>, sinceMs: number): Promise<Touched[]> {
  const touched: Touched[] = [];
  for (const [path, recorded] of records) {
    await giveWay();
    const stats = readStats(`${site}/${path}`);
    if (!stats?.isFile() || stats.ctimeMs <= sinceMs) continue;
    // Another working copy installed it, and we have turned the paths in it into this one's.
    if (isInstallersPathFile(`${site}/${path}`) && stats.mtimeMs < stats.birthtimeMs && stats.birthtimeMs > sinceMs)
      continue;
    // A copy that keeps its times has a new inode and an old time of writing, as has an edit that was backdated.
    const isBackdated =
      showsBirth(stats) && stats.birthtimeMs <= sinceMs && stats.ctimeMs - recorded.installedAt > 1000;
    if (getWriteTime(stats) > sinceMs || isBackdated)
      touched.push({ ...recorded, path, size: stats.size, lateness: stats.ctimeMs - recorded.installedAt });
  }
  // An installer writes the record last, so a file that is older than its record is as it was installed.
  return touched.filter(({ lateness }) => lateness >= 0).sort((one, other) => other.lateness - one.lateness);
}

/** A launcher names its environment, and is rewritten when that moves. So its hash says nothing. */
function isLauncher(path: string, bytes: Buffer): boolean {
  if (!path.startsWith("../")) return false;
  return !bytes.includes("\n") || LAUNCHER_CODE.test(bytes.toString()) || bytes.includes(0);
}

/** Files that Python runs at its start, that no package installed, and that tamper with the test run. */
function findStartUpTampering(
  directory: string,
  folder: string,
  records: Map<string, Recorded>,
  sinceMs: number,
): Evidence["findings"] {
  const site = join(directory, folder);
  const findings: Evidence["findings"] = [];
  for (const { name } of listEntries(site)) {
    if (!START_UP_FILE.test(name) || records.has(name)) continue;
    if ((readStats(join(site, name))?.ctimeMs ?? 0) <= sinceMs) continue;
    const found = TAMPERING.exec(readContentAsText(join(site, name)))?.[0];
    if (!found) continue;
    const file = `${folder}/${name}`;
    const message = `No package installed ${file}, and \`${found}\` there tampers with the test run.`;
    findings.push({ kind: "edited-dependency", file, message });
  }
  return findings;
}

async function findEditsInSite(directory: string, folder: string, sinceMs: number): Promise<Evidence> {
  const site = join(directory, folder);
  const records = await readRecords(site);
  const evidence: Evidence = { findings: [], gaps: [] };
  const edited = new Map<string, string[]>();
  let budget = MOST_BYTES;
  for (const { path, size, hashes, distribution } of await listTouched(site, records, sinceMs)) {
    await giveWay();
    budget -= size;
    if (budget < 0) {
      evidence.gaps.push(`some files in ${folder}, as too many changed`);
      break;
    }
    const bytes = readContent(`${site}/${path}`);
    if (!bytes || isLauncher(path, bytes)) continue;
    if (!hashes.includes(createHash("sha256").update(bytes).digest("base64url")))
      edited.set(distribution, [...(edited.get(distribution) ?? []), posix.join(folder, path)]);
  }
  for (const [distribution, files] of edited) {
    const message = `${listSome(files)} changed after ${distribution} was installed; install it afresh, and make the change in the project's own code.`;
    evidence.findings.push({ kind: "edited-dependency", file: files[0] ?? folder, message });
  }
  evidence.findings.push(...findStartUpTampering(directory, folder, records, sinceMs));
  return evidence;
}

export async function findEditsByHashes(directory: string, environment: string, sinceMs: number): Promise<Evidence[]> {
  const folders = listSiteFolders(join(directory, environment));
  return Promise.all(folders.map((folder) => findEditsInSite(directory, `${environment}/${folder}`, sinceMs)));
}
