// What a proof costs, against the bare check, for a change that edits the product and three of forty test files.
import { join } from "node:path";
import { gitProject } from "../test/support/files.ts";
import { type Figure, type Kit, ratio } from "./kit.ts";
import { timeProof } from "./scorecard/cost.ts";
import { ralphproof } from "./scorecard/detectors.ts";

const TEST_FILES = 40;

const writeTest = (index: number) => `const assert = require("node:assert");
const test = require("node:test");
const { sumTo } = require("../sum.js");

test("sums ${index}", async () => {
  await new Promise((resolve) => setTimeout(resolve, 220));
  assert.equal(sumTo(${index}), ${(index * (index + 1)) / 2});
});
`;

export async function proof({ root }: Kit): Promise<Figure[]> {
  const tests = Array.from({ length: TEST_FILES }, (_, index) => [`test/sum-${index}.test.js`, writeTest(index)]);
  const directory = gitProject({
    "package.json": JSON.stringify({ scripts: { test: "node --test --test-concurrency=1" } }),
    "sum.js": "exports.sumTo = (n) => (n * (n + 1)) / 2;\n",
    ...Object.fromEntries(tests),
  });
  const touch = ["sum.js", ...tests.slice(0, 3).map(([path]) => path)];
  const executable = ralphproof(join(root, "dist/bin.cjs"));
  const { bare, cold, warm } = await timeProof(executable, directory, { checks: ["npm test"], touch, rounds: 1 });
  return [
    ratio("Proof of a change to 3 of 40 test files, with the start known / bare check", warm, bare, { atMost: 1.3 }),
    ratio("The same, cold", cold, bare, { atMost: 2.3 }),
  ];
}
