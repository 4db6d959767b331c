import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { applyEdits, createScanner, findNodeAtLocation, getNodeValue, modify } from "jsonc-parser";
import * as z from "zod";
import { readBytes, readText, replaceFile } from "../../adapters/files.ts";
import { opencodeConfigFolder } from "../../adapters/folders.ts";
import { packageRoot } from "../../adapters/package.ts";
import { InputError } from "../../core/errors.ts";
import { decode } from "../../formats/encoding.ts";
import { parseJsonc } from "../../formats/jsonc.ts";

const listSchema = z.array(z.unknown()).optional();
const entrySchema = z.union([
  z.string().transform((spec) => ({ spec, inside: [] })),
  z.tuple([z.string()], z.unknown()).transform(([spec]) => ({ spec, inside: [0] })),
  z.object({ package: z.string() }).transform(({ package: spec }) => ({ spec, inside: ["package"] })),
]);

/** The server's config and the terminal UI's; of each, the first that exists is the one edited. */
const CONFIG_NAMES = [
  ["opencode.jsonc", "opencode.json"],
  ["tui.jsonc", "tui.json"],
];

/** OpenCode 2 copies the terminal UI's config to this file. We add nothing to it, but look after what is ours. */
const COPIED_CONFIG = "cli.json";

export const configFolder = (directory: string, project: boolean): string =>
  project ? join(directory, ".opencode") : opencodeConfigFolder();

/** The folder that a plugin entry points at, if it is a path. */
export function folderOf(spec: string, file: string): string | undefined {
  if (spec.startsWith("file://")) return fileURLToPath(spec);
  return isAbsolute(spec) || spec.startsWith(".") ? resolve(dirname(file), spec) : undefined;
}

export function isOurs(spec: string, file: string): boolean {
  const folder = folderOf(spec, file);
  const named = /(^|[/:])ralphproof(@[^/]*|@(file|git).*|\.git(#.*)?|-[\d.]+\.tgz|\/)?$/.test(spec);
  return named || (folder !== undefined && /"name":\s*"ralphproof"/.test(readText(join(folder, "package.json")) ?? ""));
}

interface Config {
  /** Our entries in its plugin list, with the paths to each one and to its spec. */
  ours: { spec: string; item: (string | number)[]; path: (string | number)[] }[];
  hasList: boolean;
  edit(path: (string | number)[], value: unknown): void;
}

function openConfig(file: string): Config {
  const decoded = decode(readBytes(file) ?? new Uint8Array(), file);
  let text = decoded.text.trim() ? decoded.text : "{}\n";
  const key = basename(file) === COPIED_CONFIG ? "plugins" : "plugin";
  const config = z.object({ [key]: listSchema }).safeParse(getNodeValue(parseJsonc(text, file)));
  if (!config.success)
    throw new InputError(`${file}: expected an object whose "${key}" is a list. Correct it and try again.`);
  const entries = (config.data[key] ?? []).flatMap((item, index) => {
    const entry = entrySchema.safeParse(item).data;
    return entry ? [{ spec: entry.spec, item: [key, index], path: [key, index, ...entry.inside] }] : [];
  });
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = {
    insertSpaces: !indent.includes("\t"),
    tabSize: indent.length,
    eol: text.includes("\r\n") ? "\r\n" : "\n",
  };
  return {
    ours: entries.filter(({ spec }) => isOurs(spec, file)),
    hasList: config.data[key] !== undefined,
    edit(path, value) {
      text =
        value === undefined
          ? withoutItem(text, path, file)
          : applyEdits(text, modify(text, path, value, { formattingOptions }));
      replaceFile(file, decoded.encode(text));
    },
  };
}

/** jsonc-parser's own removal takes the comments around an item with it. */
function withoutItem(text: string, path: (string | number)[], file: string): string {
  const item = findNodeAtLocation(parseJsonc(text, file), path);
  if (!item) return text;
  const commaFrom = (offset: number): number | undefined => {
    const scanner = createScanner(text, true);
    scanner.setPosition(offset);
    scanner.scan();
    return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  };
  const previous = item.parent?.children?.[Number(path.at(-1)) - 1];
  const comma = commaFrom(item.offset + item.length) ?? (previous && commaFrom(previous.offset + previous.length));
  const lead = /(\r?\n)?[ \t]*$/.exec(text.slice(0, item.offset))?.[0] ?? "";
  const alone = /^,?[ \t]*\r?\n/.test(text.slice(item.offset + item.length));
  const start = item.offset - (alone ? lead.length : 0);
  const cuts = [{ offset: start, length: item.offset + item.length - start, content: "" }];
  return applyEdits(text, comma === undefined ? cuts : [...cuts, { offset: comma, length: 1, content: "" }]);
}

/** The files in the folder that register ralphproof, with what they point at. */
export function registrations(
  folder: string,
  names = [...CONFIG_NAMES.flat(), COPIED_CONFIG],
): { file: string; spec: string }[] {
  return names
    .map((name) => join(folder, name))
    .filter(existsSync)
    .flatMap((file) => openConfig(file).ours.map(({ spec }) => ({ file, spec })));
}

/** Points the folder's configs at this copy, keeping any options. Returns the files. */
export function register(folder: string): string[] {
  const spec = pathToFileURL(packageRoot).href;
  const files = CONFIG_NAMES.map((names) => {
    const paths = names.map((name) => join(folder, name));
    return registrations(folder, names)[0]?.file ?? paths.find(existsSync) ?? paths.at(-1) ?? "";
  });
  files.push(
    ...registrations(folder, [COPIED_CONFIG])
      .slice(0, 1)
      .map(({ file }) => file),
  );
  // All are read before any is written, so that a broken one changes nothing.
  for (const { ours, hasList, edit } of files.map(openConfig)) {
    const [entry] = ours;
    if (!entry) edit(hasList ? ["plugin", -1] : ["plugin"], hasList ? spec : [spec]);
    else if (entry.spec !== spec) edit(entry.path, spec);
  }
  return files;
}

export function unregister(folder: string): string[] {
  const files = [...new Set(registrations(folder).map(({ file }) => file))];
  for (const { ours, edit } of files.map(openConfig)) for (const { item } of ours.reverse()) edit(item, undefined);
  return files;
}
