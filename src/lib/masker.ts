import { stripVTControlCharacters } from "node:util";
import { type FoundSecret, PRIVATE_KEY_LIMIT, PRIVATE_KEY_START, recognizeSecrets } from "./secret-shapes.ts";

export const MASK = "[secret]";
/** When text was shortened in the middle of a secret, the part that is left is masked if it is this long. */
const SHORTEST_PART = 8;
/** A stream passes on an unfinished line of this length, but holds back its end, which may be half a secret. */
const LONGEST_LINE = 64_000;
const HELD_BACK = 12_000;

/** Text that arrives in pieces. Each call gives what can be passed on by now, masked. */
interface MaskedStream {
  push(text: string): string;
  end(): string;
}

export interface Masker {
  /** Adds values to mask. None is ever forgotten, as a secret stays one when its file is gone. */
  learn(values: readonly string[]): void;
  /** Masks the known values, and all that has the form of a secret. Masking twice changes nothing more. */
  mask(text: string): string;
  /** Masks only the known values, for text that must keep working, such as a command. */
  maskKnown(text: string): string;
  stream(): MaskedStream;
}

function cover(text: string, found: FoundSecret[]): string {
  let masked = "";
  let done = 0;
  for (const { start, end } of found.sort((a, b) => a.start - b.start)) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

/** The part of the value's Base64 that is the same whatever stands around it, for each of the three alignments. */
function spellInBase64(value: string): string[] {
  return [0, 1, 2].map((before) => {
    const bytes = Buffer.from(" ".repeat(before) + value);
    return bytes.toString("base64").slice(Math.ceil((4 * before) / 3), Math.floor((4 * bytes.length) / 3));
  });
}

/** The forms in which a value may be written: as it is, URL-decoded, escaped for JSON, URL-encoded and in Base64. */
export function listSpellings(value: string): string[] {
  const decoded = value.replace(/%([2-7][\da-f])/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  const encoded = [JSON.stringify(value).slice(1, -1), encodeURIComponent(value.replace(/\p{Cs}/gu, ""))];
  return [...new Set([value, decoded, ...encoded, ...(value.length >= SHORTEST_PART ? spellInBase64(value) : [])])];
}

function createStream(find: (text: string) => FoundSecret[], mask: (text: string) => string): MaskedStream {
  let pending = "";

  function safeLength(): number {
    const lines = pending.lastIndexOf("\n") + 1;
    const key = [...pending.matchAll(PRIVATE_KEY_START)].at(-1)?.index;
    if (key !== undefined && pending.length - key < PRIVATE_KEY_LIMIT) {
      const closing = pending.indexOf("-----END", key);
      if (closing < 0 || closing >= lines) return pending.lastIndexOf("\n", key) + 1;
    }
    if (pending.length - lines < LONGEST_LINE) return lines;
    const cut = pending.length - HELD_BACK;
    const split = find(pending).find(({ from, end }) => from < cut && cut < end);
    const length = split ? split.from || split.end : cut;
    return /\p{Cs}$/u.test(pending.slice(length - 2, length)) ? length - 1 : length;
  }

  function release(length: number): string {
    const ready = pending.slice(0, length);
    pending = pending.slice(length);
    return mask(ready);
  }

  return {
    push(text) {
      pending += text;
      return text.includes("\n") || pending.length >= LONGEST_LINE ? release(safeLength()) : "";
    },
    end: () => release(pending.length),
  };
}

export function createMasker(values: readonly string[] = []): Masker {
  const known = new Set(values.flatMap(listSpellings));

  /** The parts of known values next to an ellipsis, with which hosts and excerpts mark where they cut long text. */
  function cutValues(text: string): FoundSecret[] {
    return [...text.matchAll(/…/g)].flatMap(({ index }) => {
      const before = text.slice(Math.max(0, index - SHORTEST_PART), index);
      const after = text.slice(index + 1, index + 1 + SHORTEST_PART);
      return [...known].flatMap((value): FoundSecret[] => {
        const head = value.slice(0, value.indexOf(before) + SHORTEST_PART);
        if (head.length >= SHORTEST_PART && text.endsWith(head, index))
          return [{ from: index - head.length, start: index - head.length, end: index }];
        const tail = value.slice(value.lastIndexOf(after));
        const follows = tail.length >= SHORTEST_PART && text.startsWith(tail, index + 1);
        return follows ? [{ from: index, start: index + 1, end: index + 1 + tail.length }] : [];
      });
    });
  }

  function knownValues(text: string): FoundSecret[] {
    const found = cutValues(text);
    for (const value of known) {
      for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length))
        found.push({ from: start, start, end: start + value.length });
    }
    return found;
  }

  const find = (text: string): FoundSecret[] => [...knownValues(text), ...recognizeSecrets(text)];

  function mask(text: string): string {
    // Colours can stand between a name and its value. They are kept where there is nothing to mask.
    const plain = text.includes("\x1b") ? stripVTControlCharacters(text) : text;
    const found = find(plain);
    if (found.length > 0) return cover(plain, found);
    return plain === text ? text : cover(text, find(text));
  }

  return {
    learn(more) {
      for (const value of more.flatMap(listSpellings)) known.add(value);
    },
    mask,
    maskKnown: (text) => cover(text, knownValues(text)),
    stream: () => createStream(find, mask),
  };
}
