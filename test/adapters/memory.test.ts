import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { recall, remember } from "../../src/adapters/records/memory.ts";
import { scratch } from "../support/files.ts";

const fixture = fileURLToPath(new URL("../fixtures/records/memory-v1.jsonl", import.meta.url));
const newFile = () => join(scratch(), "state", "memory.jsonl");
const learning = (text: string) => ({ kind: "learning" as const, text, story: "Earlier" });
const about = (story: string) => ({ story, project: "", technology: "" });

test("each of the four look-ups brings its entry from a version 1 file, and nothing unrelated comes", async () => {
  const query = { story: "Add a migration", failure: "type_error", project: "Allotment", technology: "vitest" };
  expect(await recall(fixture, query)).toEqual([
    "Database migrations must run before the seed script.",
    "Earlier failure [type_error]: TS2345: string is not assignable to number",
    "Allotment keeps every length in metres.",
    "Vitest needs --run in CI, or it waits for input.",
  ]);
});

test("before any failure, failures at like stories are recalled", async () => {
  expect(await recall(fixture, about("Rotate the crops"))).toEqual([expect.stringContaining("TS2345")]);
});

test("no file and no words give nothing", async () => {
  expect(await recall(newFile(), about("anything"))).toEqual([]);
  expect(await recall(fixture, about("the ?"))).toEqual([]);
});

test("entries are written as version 1, once each", () => {
  const file = newFile();
  const stated = readFileSync(fixture, "utf8");
  const entries = stated
    .trim()
    .split("\n")
    .map((line) => ({ ...JSON.parse(line), version: undefined }));
  remember(file, [...entries, ...entries]);
  remember(file, [learning(" allotment keeps every\nlength in metres. "), learning("")]);
  expect(readFileSync(file, "utf8")).toBe(stated);
});

test("a torn line and a later version are skipped", async () => {
  const file = newFile();
  remember(file, [learning("cache one")]);
  appendFileSync(file, '{"version":2,"kind":"learning","text":"cache two","story":""}\n{"version":1,"ki');
  remember(file, [learning("cache three")]);
  expect(await recall(file, about("caching"))).toEqual(["cache three", "cache one"]);
});

test("the best match comes first, and one found twice comes once", async () => {
  const file = newFile();
  const best = "Token refresh needs the clock mocked";
  remember(file, [learning(best), ...Array.from({ length: 1000 }, (_, n) => learning(`Token rule ${n}`))]);
  const found = await recall(file, { story: "Refresh the token", project: "token", technology: "clock" });
  expect(found[0]).toBe(best);
  expect(new Set(found).size).toBe(16);
  expect(found).toHaveLength(16);
});

test("long entries stay within 3,000 characters, and leave room for the other look-ups", async () => {
  const file = newFile();
  const long = Array.from({ length: 40 }, (_, n) => learning(`Token ${n} ${"word ".repeat(400)}`));
  remember(file, [...long, learning("Rust needs a linker")]);
  const found = await recall(file, { ...about("token"), technology: "Rust" });
  expect(found).toContain("Rust needs a linker");
  expect(found.join("\n").length).toBeGreaterThan(2500);
  expect(found.join("\n").length).toBeLessThanOrEqual(3000);
});

test("text without spaces between words is found", async () => {
  const file = newFile();
  remember(file, [learning("数据库迁移必须先运行"), learning("打印需要边距")]);
  expect(await recall(file, about("添加迁移"))).toEqual(["数据库迁移必须先运行"]);
});
