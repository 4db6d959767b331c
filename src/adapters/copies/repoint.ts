// Installers and generators write the project's path into their files. In a copy, those paths must lead to the copy.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { isWithin, toPathFrom } from "../disk/paths.ts";
import { toDiskPath } from "../git/names.ts";

/** A folder of the original, and its counterpart in the copy. */
export interface FolderPair {
  from: string;
  to: string;
}

const LARGEST_TEXT = 1 << 20;
const YARN_MAP = /^\.pnp\.(c?js|data\.json)$/;

export function movePath(path: string, moves: readonly FolderPair[]): string {
  const move = moves.find(({ from }) => isWithin(from, path));
  return move ? join(move.to, relative(move.from, path)) : path;
}

/** The text with each whole mention of a moved folder turned into its counterpart. */
export function moveMentions(text: string, moves: readonly FolderPair[]): string {
  const escaped = moves.map(({ from }) => from.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(${escaped.join("|")})(?=$|[\\\\/:;'"\\r\\n])`, "g");
  return text.replace(pattern, (found) => moves.find(({ from }) => from === found)?.to ?? found);
}

/**
 * Yarn's map names each package by a path from the project, which for the global cache leaves the project. For a
 * package with peers, the number of `..` is a part of the path: `.yarn/__virtual__/<name>/<number>/<rest>`.
 */
function moveYarnLocations(text: string, folder: string, moves: readonly FolderPair[]): string {
  const back = moves.map(({ from, to }) => ({ from: to, to: from }));
  const original = movePath(folder, back);
  const follow = (base: string, way: string): string =>
    toPathFrom(join(folder, base), movePath(resolve(original, base, way), moves));
  return text.replace(/(?<="packageLocation": ?")[^"]+/g, (location) => {
    const virtual = /^((.*)\/__virtual__\/[^/]+)\/(\d+)\/(.*)/.exec(location);
    if (!virtual) return location.startsWith("../") ? `${follow(".", location)}/` : location;
    const [, start = "", base = "", ups = "", rest = ""] = virtual;
    const parts = follow(base, "../".repeat(Number(ups)) + rest).split("/");
    const down = parts.filter((part) => part !== "..");
    return `${start}/${parts.length - down.length}/${down.join("/")}/`;
  });
}

const toUrl = (path: string): string => pathToFileURL(path).href;

/** Rewrites the paths in a file that was just copied. Binary files and long texts stay as they are. */
export function repointFile(file: string, size: number, moves: readonly FolderPair[]): void {
  const isYarnMap = YARN_MAP.test(basename(file));
  if (size > LARGEST_TEXT && !isYarnMap) return;
  const bytes = readFileSync(toDiskPath(file));
  const text = bytes.toString("utf8");
  if (bytes.includes(0) || text.includes("\ufffd")) return;
  const urls = moves.map(({ from, to }) => ({ from: toUrl(from), to: toUrl(to) }));
  const moved = isYarnMap ? moveYarnLocations(text, dirname(file), moves) : moveMentions(text, [...urls, ...moves]);
  if (moved !== text) writeFileSync(toDiskPath(file), moved);
}

/** Where installers write the project's path: launchers, Python's editable installs, and Yarn's and pnpm's records. */
const INSTALLERS_PATH_FILES = [
  /[\\/](\.?bin|Scripts)[\\/][^\\/]+$/,
  /\.(pth|egg-link)$/,
  /[\\/](_+editable[^\\/]*\.py|direct_url\.json|\.project|\.pnp\.[\w.]+|\.pnpm-workspace-state[\w.-]*)$/,
];

export const isInstallersPathFile = (file: string): boolean =>
  INSTALLERS_PATH_FILES.some((pattern) => pattern.test(file));
