// A project and its user's home as one JSON file, which can be unpacked in any folder.
import { isUtf8 } from "node:buffer";
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../src/lib/text.ts";
import { writeFiles } from "../support/files.ts";

export interface Places {
  project: string;
  home: string;
}

export interface Archive {
  /** What the release itself printed for the run, by command. */
  printed: Record<string, unknown>;
  /** By path: text, or bytes in base64. A path that ends in a slash is a folder. */
  files: Record<string, string | { base64: string }>;
  executable: string[];
}

const SKIPPED = /\.sample$|node_modules|^\.opencode\/package/;
/** The folders of a home that Ralph writes in. */
const STORED = [".local/state/ralphproof", ".config/opencode/state"];

/** A project's records are in a folder that is named after its path. */
const placeholders = ({ project, home }: Places) => [
  ["{project}", project],
  ["{project-in-url}", encodeURI(project)],
  ["{home}", home],
  ["{project-digest}", digest(project)],
];

export function pack(places: Places, printed: Archive["printed"]): string {
  const archive: Archive = { printed, files: {}, executable: [] };
  for (const folder of [places.project, ...STORED.map((path) => join(places.home, path))]) {
    for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
      if (SKIPPED.test(name)) continue;
      const path = join(folder, name);
      const stats = statSync(path);
      if (stats.isDirectory()) {
        if (readdirSync(path).length === 0) archive.files[`${path}/`] = "";
        continue;
      }
      const bytes = readFileSync(path);
      archive.files[path] =
        isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : { base64: bytes.toString("base64") };
      if (stats.mode & 0o100) archive.executable.push(path);
    }
  }
  const text = `${JSON.stringify(archive, null, 1)}\n`;
  return placeholders(places).reduce((packed, [placeholder, value]) => packed.replaceAll(value, placeholder), text);
}

export function unpack(file: string, places: Places): Archive {
  const archive: Archive = JSON.parse(
    placeholders(places).reduce((text, [name, value]) => text.replaceAll(name, value), readFileSync(file, "utf8")),
  );
  for (const [path, content] of Object.entries(archive.files)) {
    if (path.endsWith("/")) mkdirSync(path, { recursive: true });
    else writeFiles("/", { [path]: typeof content === "string" ? content : Buffer.from(content.base64, "base64") });
  }
  for (const path of archive.executable) chmodSync(path, 0o755);
  return archive;
}
