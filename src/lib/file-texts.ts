// A file of any kind and size as texts that can be searched for secrets.
import { gunzipSync, inflateRawSync } from "node:zlib";

const PIECE = 8 << 20;
/** Pieces overlap by more than the longest secret. */
const OVERLAP = 32 << 10;
const UNPACKING = { maxOutputLength: 256 << 20 };
const DEEPEST_ARCHIVE = 2;
const GZIP = "\x1f\x8b\x08";
const ZIP_ENTRY = "PK\x03\x04";
const DEFLATED = 8;
/** By byte order mark. */
const ENCODINGS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

/** Nothing, if the data is damaged or too large. */
function tryToUnpack(unpack: () => Buffer): Buffer[] {
  try {
    return [unpack()];
  } catch {
    return [];
  }
}

/** What a gzip or zip file has compressed. */
function* unpack(bytes: Buffer): Generator<Buffer> {
  const start = bytes.toString("latin1", 0, 4);
  if (start.startsWith(GZIP)) yield* tryToUnpack(() => gunzipSync(bytes, UNPACKING));
  if (start !== ZIP_ENTRY) return;
  // An entry's header has 30 bytes: the method at 8, and at 26 and 28 the lengths of the two fields that follow.
  for (let at = 0; at >= 0 && at + 30 < bytes.length; at = bytes.indexOf(ZIP_ENTRY, at + 1)) {
    const data = bytes.subarray(at + 30 + bytes.readUInt16LE(at + 26) + bytes.readUInt16LE(at + 28));
    if (bytes.readUInt16LE(at + 8) === DEFLATED) yield* tryToUnpack(() => inflateRawSync(data, UNPACKING));
  }
}

/** A small text file gives one text, which is all of it. */
export function* listTexts(bytes: Buffer, depth = 0): Generator<string> {
  const decoder = new TextDecoder(ENCODINGS[bytes.toString("hex", 0, 2)] ?? "utf-8");
  for (let at = 0; at < bytes.length; at += PIECE) yield decoder.decode(bytes.subarray(at, at + PIECE + OVERLAP));
  if (depth < DEEPEST_ARCHIVE) for (const inner of unpack(bytes)) yield* listTexts(inner, depth + 1);
}
