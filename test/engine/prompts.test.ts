// Every prompt of a few small runs, whole, so that a change to one is reviewed like code. After a change that is
// meant, `npx vitest run prompts --update` writes the files anew.
import { expect, test } from "vitest";
import { DONE, ralph, type Script, type Turn } from "../support/in-process.ts";
import { probe, verdictWith } from "../support/model/script.ts";
import { BULK, DISCOUNTED, LEGACY, SMALL, shop, shopWithFailingTest, testFile, testOf } from "../support/shop.ts";
import { useScratchHome } from "./scenario.ts";

useScratchHome();

/** A runner's own output differs between versions of Node. */
const steady = (prompt: string) =>
  prompt
    .replace(/^(`{3,})\n(?=\n*(> test|TAP version|[✔✖]))[^]*?\n\1$/gm, "$1\n(the check's output)\n$1")
    .replace(/^index \w+\.\.\w+/gm, "index …");

async function expectPrompts(name: string, turns: Turn[]) {
  const text = turns.map(({ prompt }) => steady(prompt)).join(`\n\n${"=".repeat(100)}\n\n`);
  await expect(`${text}\n`).toMatchFileSnapshot(`prompts/${name}.txt`);
}

/** With --auto a reviewer is offered probes, whether or not the machine has a sandbox. */
const start = (directory: string, args: string[], script: Script) => ralph(directory, [...args, "--auto"], script);

const MANY = `node --input-type=module -e '
import { total } from "./price.js";
console.log(total(10, 11));
process.exit(total(10, 11) === 99 ? 0 : 1);'`;

test("a loop", async () => {
  const steps = [
    { "price.js": `export const total = () => 10;\n${LEGACY}` },
    { "price.js": `export const total = (price) => price * 2;\n${LEGACY}` },
    { "test/price.test.js": testFile("total", SMALL) },
    { "price.js": DISCOUNTED.replace(">=", "===") + LEGACY, "test/price.test.js": testFile("total", SMALL, BULK) },
    { "price.js": DISCOUNTED.replace(">= 10", "% 5 === 0") + LEGACY },
    { "price.js": DISCOUNTED + LEGACY },
  ];
  const reviews = [
    `The discount seems to hold for exactly ten.\n${probe("eleven", MANY)}`,
    `price.js compares with ===.\n${verdictWith("unmet | more than ten items get the discount | probe eleven")}`,
    verdictWith("met | more than ten items get the discount | probe eleven"),
  ];
  const { run, turns } = await start(
    shopWithFailingTest(),
    ["Give 10% off from ten items", "--verify", "npm test", "--check-every", "1", "--fresh"],
    {
      worker: ({ n, write }) =>
        write(steps[n - 1]) ?? (n === 1 ? "I have begun.\n\nWarning: callers rely on legacy()." : DONE),
      reviewer: ({ n }) => reviews[n - 1],
    },
  );
  expect(run.status).toBe("approved");
  await expectPrompts("loop", turns);
});

test("a task that changes what many tests expect", { tags: "wide" }, async () => {
  const names = ["a", "b", "c", "d", "e"];
  const expecting = (fee: number) =>
    Object.fromEntries(
      names.map((name, at) => [
        `test/orders/${name}.test.js`,
        testFile(
          "total",
          ...[1, 2].map((qty) => testOf(`${qty} of ${name}`, `total(${at}, ${qty})`, at * qty + fee)),
        ).replace("../", "../../"),
      ]),
    );
  const declared = names.map((name) => `test/orders/${name}.test.js: packing adds 2`);
  const { run, turns } = await start(
    shop({
      "test/price.test.js": testFile("total", testOf("a number", "typeof total(5, 2)", '"number"')),
      ...expecting(0),
    }),
    ["Add 2 for packing, and update the tests"],
    {
      worker: ({ n, write }) =>
        n === 1
          ? write({ "price.js": `export const total = (price, qty) => price * qty + 2;\n${LEGACY}`, ...expecting(2) })
          : `<test-changes>\n${declared.join("\n")}\n</test-changes>\n${DONE}`,
    },
  );
  expect(run.status).toBe("approved");
  await expectPrompts("migration", turns.slice(1));
});

const PLAN = `# Prices

Amounts are whole cents.

## Phase 1: Tidy up
Nothing outside this repository calls these functions.

### Task 1: Charge for packing
- [ ] An order costs 2 more

### Task 2: Remove legacy()
Depends on: Task 1
- [ ] Nothing exports it

## Out of scope
- Tax
`;

test("a backlog", async () => {
  const { run, turns } = await start(shop({ "plan.md": PLAN }), ["stories", "run", "plan.md"], {
    worker({ id, write, sh }) {
      const total = "export const total = (price, qty) => price * qty + 2;\n";
      if (id === "task-2") {
        write({ "price.js": total });
        sh("rm test/legacy.test.js");
        return "<test-changes>test/legacy.test.js: the task removes legacy()</test-changes>";
      }
      write({
        "price.js": total + LEGACY,
        "test/price.test.js": testFile("total", testOf("small order", "total(5, 2)", 12)),
      });
      return "<test-changes>test/price.test.js: packing adds 2</test-changes>\nLearnings:\n- Every price function lives in price.js, and the tests import it directly.";
    },
  });
  expect(run.status).toBe("approved");
  await expectPrompts("backlog", turns);
});

const planOf = (...ids: string[]) =>
  JSON.stringify({
    assumptions: ["Prices are whole numbers."],
    attempts: 4,
    stories: ids.map((id) => ({
      ...{ id, title: `Add ${id}()`, description: `Export ${id}() from ${id}.js.` },
      ...{ acceptanceCriteria: [`${id}() gives 3`], validationCommand: `node --test test/${id}.test.js` },
    })),
  });
const team = (ids: string[], rightAt = 1): Script => ({
  planner: () => planOf(...ids),
  tester: ({ id, write }) =>
    write({ [`test/${id}.test.js`]: testFile(id, testOf(id, `${id}()`, 3)).replace("price", id) }),
  worker: ({ id, n, write }) =>
    write({ [`${id}.js`]: `export const ${id} = () => ${n + 3 - rightAt};\n` }) ?? "I chose a value.",
  debugger: () => "fee.js:1 returns too little.\n1. Return 3.",
  merger: () => "All fits.",
});

test("Super Ralph in series, which needs no merger", { tags: "wide" }, async () => {
  const { run, turns } = await start(shop(), ["super", "Add a fee", "--oneshot"], team(["fee"], 3));
  expect({ status: run.status, roles: turns.map(({ role }) => role).join(" ") }).toEqual({
    status: "approved",
    roles: "planner tester judge worker worker debugger judge worker judge",
  });
  await expectPrompts("super", turns);
});

test("Super Ralph's merger and its judge, for parts that were built at once", { tags: "wide" }, async () => {
  const { turns } = await start(
    shop(),
    ["super", "Add a fee and a tip", "--oneshot", "--parallel", "2"],
    team(["fee", "tip"]),
  );
  // The two parts land in either order.
  const sorted = (prompt: string) =>
    prompt.replace(
      /(`node --test test\/tip.*?`( passed\.)?)(, |\n)(`node --test test\/fee.*?`( passed\.)?)/g,
      "$4$3$1",
    );
  await expectPrompts(
    "merger",
    turns.slice(-2).map((turn) => ({ ...turn, prompt: sorted(turn.prompt) })),
  );
});

test("a number as the goal", async () => {
  const tries = [
    ["Add a comment", { "price.js": `// Prices.\n${DISCOUNTED}${LEGACY}` }],
    ["Drop the old function", { "price.js": "export const total = () => 0;\n" }],
    ["Shorten the discount", { "price.js": DISCOUNTED.replaceAll("  ", "").replaceAll(" * ", "*") + LEGACY }],
    ["Nothing more", {}],
  ];
  const directory = shop({ "price.js": DISCOUNTED + LEGACY });
  const { turns } = await start(directory, ["Make price.js smaller", "--minimize", "wc -c < price.js", "--max", "4"], {
    worker({ n, write }) {
      const [title, files] = tries[n - 1];
      write(files);
      return `<change-summary>\n${title}\nIt should help.\n</change-summary>`;
    },
  });
  await expectPrompts("metric", turns);
});
