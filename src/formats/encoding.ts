import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "../lib/errors.ts";

/** A file's text, and the way to write text back as the file was saved. */
export interface Decoded {
  text: string;
  encode(text: string): Uint8Array;
}

const ZERO_BYTES = "it holds zero bytes, as UTF-16 without a byte order mark does. Save the file as UTF-8.";

/** The text in the encoding that the byte order mark of `existing` names. No mark is added. */
export function encodeLike(existing: Uint8Array, text: string, name = "progress.txt"): Buffer {
  const encoding = getBOMEncoding(existing);
  // UTF-8 that is appended to such a file would be unreadable.
  if (existing.subarray(0, 2).includes(0)) throw new InputError(`Cannot add to ${name}: ${ZERO_BYTES}`);
  const buffer = Buffer.from(text, encoding?.startsWith("utf-16") ? "utf16le" : "utf8");
  return encoding === "utf-16be" ? buffer.swap16() : buffer;
}

/** Reads UTF-8, or UTF-16 that has a byte order mark. Anything else is an error, never a guess. */
export function decode(bytes: Uint8Array, name: string): Decoded {
  const text = legacyHookDecode(bytes);
  const makeError = (character: string, problem: string): InputError =>
    new InputError(`${name}, line ${text.slice(0, text.indexOf(character)).split("\n").length}: ${problem}`);
  if (text.includes("\0")) throw makeError("\0", `this is not a text file that can be read: ${ZERO_BYTES}`);
  const mark = getBOMEncoding(bytes) ? "\ufeff" : "";
  const encode = (content: string): Buffer => encodeLike(bytes, mark + content, name);
  // The library puts U+FFFD in place of what it cannot read. A file that really holds one encodes to the same bytes.
  if (!encode(text).equals(bytes))
    throw makeError("\ufffd", "this is not UTF-8 or UTF-16 text. Save the file as UTF-8.");
  return { text, encode };
}
