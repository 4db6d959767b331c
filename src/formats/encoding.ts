import { InputError } from "../core/errors.ts";

/** A file's text, and the way to write text back as the file was saved. */
export interface Decoded {
  text: string;
  encode(text: string): Uint8Array;
}

function detect(bytes: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" {
  const [first, second] = bytes;
  if (first === 0xff && second === 0xfe) return "utf-16le";
  if (first === 0xfe && second === 0xff) return "utf-16be";
  if (first && second === 0) return "utf-16le";
  return first === 0 && second ? "utf-16be" : "utf-8";
}

/** The text in the encoding of the file `existing`, without adding a byte order mark. */
export function encodeLike(existing: Uint8Array, text: string): Buffer {
  const encoding = detect(existing);
  const buffer = Buffer.from(text, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? buffer.swap16() : buffer;
}

/** Reads UTF-8 or UTF-16, with or without a byte order mark. Anything else is an error, never a guess. */
export function decode(bytes: Uint8Array, name: string): Decoded {
  const encoding = detect(bytes);
  let raw: string;
  try {
    raw = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const lossy = new TextDecoder(encoding).decode(bytes);
    const line = lossy.slice(0, lossy.indexOf("\ufffd")).split("\n").length;
    throw new InputError(`${name}, line ${line}: this is not UTF-8 or UTF-16 text. Save the file as UTF-8.`);
  }
  const mark = raw.startsWith("\ufeff") ? "\ufeff" : "";
  return {
    text: raw.slice(mark.length),
    encode: (text) => encodeLike(bytes, mark + text),
  };
}
