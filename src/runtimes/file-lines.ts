import { closeSync, openSync, readSync } from "node:fs";
import { ifExists } from "../adapters/disk/files.ts";

const CHUNK_BYTES = 64 * 1024;

/** The whole lines of a file that may be growing, from `cursor.offset` on, which moves past each. */
export function* readLines(file: string, cursor = { offset: 0 }): Generator<string> {
  const descriptor = ifExists(() => openSync(file, "r"));
  if (descriptor === undefined) return;
  try {
    let pieces: Buffer[] = [];
    for (let position = cursor.offset; ; ) {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      let chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, CHUNK_BYTES, position));
      if (chunk.length === 0) return;
      position += chunk.length;
      for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n")) {
        const line = Buffer.concat([...pieces, chunk.subarray(0, end)]);
        pieces = [];
        chunk = chunk.subarray(end + 1);
        cursor.offset += line.length + 1;
        yield line.toString("utf8");
      }
      pieces.push(chunk);
    }
  } finally {
    closeSync(descriptor);
  }
}
