import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTestRunsIn } from "../../src/adapters/store/test-runs.ts";
import { scratch } from "../support/files.ts";

const STORED = readFileSync(new URL("../fixtures/tests/version-1.json", import.meta.url), "utf8");

function rememberedFrom(text: string) {
  const folder = scratch();
  openTestRunsIn(folder).save("id", { verdict: "passed", excerpt: "" });
  writeFileSync(join(folder, readdirSync(folder)[0]), text);
  return openTestRunsIn(folder).load("id");
}

test("a list of tests of version 1 opens whole", () => {
  const { verdict, excerpt, ledger } = JSON.parse(STORED);
  expect(rememberedFrom(STORED)).toMatchObject({ verdict, excerpt, ledger });
});

test.each([STORED.slice(0, 200), STORED.replace('"version":1', '"version":2')])(
  "one that is torn, or of a later version, is absent: %#",
  (text) => expect(rememberedFrom(text)).toBeUndefined(),
);
