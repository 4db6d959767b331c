// A file's name is bytes, which need not be UTF-8. Each high byte of such a name is escaped as one private-use
// character, so that the name survives JSON and prompts and still leads back to its file.
import { join } from "node:path";

const OFFSET = 0xf700;
const ESCAPED = /[\uf780-\uf7ff]/;
/** A name that really holds such characters is escaped byte by byte too, so that no two names become one. */
const NEEDS_ESCAPING = /[\ufffd\uf780-\uf7ff]/;

/** The text of a path, or of git's NUL-separated output. */
export function decodeNames(bytes: Buffer): string {
  const text = bytes.toString("utf8");
  if (!NEEDS_ESCAPING.test(text)) return text;
  return bytes.toString("latin1").replace(/[^/\0]+/g, (name) => {
    const decoded = Buffer.from(name, "latin1").toString("utf8");
    if (!NEEDS_ESCAPING.test(decoded)) return decoded;
    return name.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(OFFSET + byte.charCodeAt(0)));
  });
}

export function encodeNames(text: string): Buffer {
  if (!ESCAPED.test(text)) return Buffer.from(text);
  return Buffer.concat(
    [...text].map((char) => (ESCAPED.test(char) ? Buffer.of(char.charCodeAt(0) - OFFSET) : Buffer.from(char))),
  );
}

/** A command line cannot carry a name that is not UTF-8. */
export const fitsCommandLine = (path: string): boolean => !ESCAPED.test(path);

/** `git hash-object --stdin-paths` reads a path a line, and takes one that opens with a quote for an escaped one. */
export const fitsPathList = (path: string): boolean => fitsCommandLine(path) && !/^"|[\n\r]/.test(path);

/** The path as `node:fs` takes it. */
export function toDiskPath(...parts: string[]): string | Buffer {
  const path = join(...parts);
  return ESCAPED.test(path) ? encodeNames(path) : path;
}

/** The path, and each folder above it, innermost first. */
export function withFolders(path: string): string[] {
  const parts = path.split("/");
  return parts.map((_, index) => parts.slice(0, parts.length - index).join("/"));
}

/** Every folder that holds one of the paths. */
export const listHoldingFolders = (paths: Iterable<string>): Set<string> =>
  new Set([...paths].flatMap((path) => withFolders(path).slice(1)));
