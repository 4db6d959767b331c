import { expect, test } from "vitest";
import { decode, encodeLike } from "../../src/formats/encoding.ts";

const utf16 = (text: string) => Buffer.from(text, "utf16le");
const TEXT = "Jäten 種 \ufffd 🌱\n";

test.each([Buffer.from(TEXT), Buffer.from(`\ufeff${TEXT}`), utf16(`\ufeff${TEXT}`), utf16(`\ufeff${TEXT}`).swap16()])(
  "text is read by its byte order mark, and written back the same (%#)",
  (bytes) => {
    const { text, encode } = decode(bytes, "a.md");
    expect({ text, encoded: encode(text) }).toEqual({ text: TEXT, encoded: bytes });
  },
);

test.each(["Fix it", TEXT, "中文\n"])(
  "%j as UTF-16 without a mark is refused with the cause and the remedy",
  (text) => {
    for (const bytes of [utf16(text), utf16(text).swap16()])
      expect(() => decode(bytes, "a.md")).toThrow(
        /^a\.md, line \d.*UTF-16 without a byte order mark.*Save the file as/,
      );
  },
);

test.each([Buffer.from("a\nmâche", "latin1"), utf16("\ufeffa\n\ud800"), utf16("\ufeffa\nb").subarray(0, -1)])(
  "bytes that are no text are refused with their line (%#)",
  (bytes) => {
    expect(() => decode(bytes, "a.md")).toThrow("a.md, line 2: this is not UTF-8 or UTF-16");
  },
);

test("nothing is appended to UTF-16 without a mark, but a stray zero byte further on does not stop a log", () => {
  expect(() => encodeLike(utf16("Notes"), "more")).toThrow(/progress\.txt.*without a byte order mark/);
  expect(encodeLike(Buffer.from("Notes\0"), "more")).toEqual(Buffer.from("more"));
});
