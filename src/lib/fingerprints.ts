// Finds a secret in a text without holding the secret: a rolling hash picks out places, and a salted one confirms them.
import { digest } from "./text.ts";

/** Each character moves the rolling hash on by four bits, so after this many the earlier ones are out of it. */
const WINDOW = 8;

interface Fingerprint {
  length: number;
  /** Sixteen bits of the rolling hash at the value's end. */
  tag: number;
  hash: string;
}

const roll = (hash: number, code: number): number => ((hash << 4) + Math.imul(code + 1, 0x9e3779b1)) | 0;

/** Undefined for a value that is too short to be found again. */
export function takeFingerprint(value: string, salt: string): Fingerprint | undefined {
  if (value.length < WINDOW) return undefined;
  let rolling = 0;
  for (let at = 0; at < value.length; at++) rolling = roll(rolling, value.charCodeAt(at));
  return { length: value.length, tag: rolling >>> 16, hash: digest(salt + value) };
}

/** The values in the text that have one of these fingerprints, each with its own. */
export function matchFingerprints<T extends Fingerprint>(
  text: string,
  prints: readonly T[],
  salt: string,
): Map<string, T> {
  const found = new Map<string, T>();
  if (prints.length === 0) return found;
  const tags = new Uint8Array(1 << 16);
  for (const { tag } of prints) tags[tag] = 1;
  let rolling = 0;
  for (let end = 1; end <= text.length; end++) {
    rolling = roll(rolling, text.charCodeAt(end - 1));
    if (!tags[rolling >>> 16]) continue;
    for (const print of prints.filter(({ tag, length }) => tag === rolling >>> 16 && length <= end)) {
      const value = text.slice(end - print.length, end);
      if (digest(salt + value) === print.hash) found.set(value, print);
    }
  }
  return found;
}
