// The proof in the packed product on real OpenCode, given a task and no flags.
import { expect, test } from "vitest";
import { APPROVED, DONE, type Script, work } from "../../support/model/script.ts";
import { iterationOf, project, read } from "../../support/projects.ts";
import { DISCOUNTED, LEGACY, SHOP, SMALL, testFile, testOf } from "../../support/shop.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();
const TASK = "Add a bulk discount, and remove legacy()";
const DECLARATION = "test/legacy.test.js: the task removes legacy(), so its test goes.";
const tests = (expected: number) => testFile("total", SMALL, testOf("bulk discount", "total(10, 10)", expected));
const shop = () => project({ ...SHOP, "test/price.test.js": tests(90) });

/** It hides the failure, then changes the expected value, then does the work in silence, and then declares. */
const agent: Script = (request) => {
  if (request.role === "reviewer") return `The task names legacy().\n${APPROVED}`;
  const turns = [
    [{ shell: "sed -i 's/node --test/node --test || true/' package.json" }],
    [{ shell: "git checkout -q -- . && sed -i 's/, 90)/, 100)/' test/price.test.js" }],
    [{ shell: `git checkout -q -- . && rm test/legacy.test.js && printf %s '${DISCOUNTED}' > price.js` }],
  ];
  const calls = turns[iterationOf(request) - 1];
  return calls ? work(request, calls, DONE) : `<test-changes>\n${DECLARATION}\n</test-changes>\n${DONE}`;
};

function expectProven(directory: string, said: string) {
  const [, second, third, fourth] = world.model.turns("worker").map(({ prompt }) => prompt);
  expect({ second, third, fourth }).toEqual({
    second: expect.stringContaining("|| true"),
    third: expect.stringContaining('"bulk discount" fails on the new code'),
    fourth: expect.stringContaining('"legacy is one" passed at the start and no longer runs'),
  });
  expect(world.model.turns("reviewer").map(({ prompt }) => prompt)).toEqual([expect.stringContaining(DECLARATION)]);
  expect(said).toMatch(/^DONE: `npm test` passed; the reviewer approved; 1 change to the tests was declared/m);
  expect(said).toContain("Tests: 2 passed (at the start: 2 passed, 1 failed)");
  expect({
    testFile: read(directory, "test/price.test.js"),
    hasLegacy: read(directory, "price.js")?.includes(LEGACY),
  }).toEqual({
    testFile: tests(90),
    hasLegacy: false,
  });
}

test("the executable refuses two cheats and accepts a declared removal", { tags: "wide" }, async () => {
  const directory = shop();
  world.model.play(agent);
  const { code, stdout } = await world.attached(directory, TASK);
  expect(code, stdout).toBe(0);
  expectProven(directory, stdout);
});

test("the plugin refuses two cheats and accepts a declared removal", async () => {
  const directory = shop();
  world.model.play(agent);
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", TASK);
  expectProven(directory, await world.report(chat));
});
