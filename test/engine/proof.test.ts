// The proof within a run, on a real test runner and with no flags unless a test names them.

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { getRunFolder, listRunKeys } from "../../src/adapters/store/runs.ts";
import { TEST_RULE } from "../../src/prompts/test-rule.ts";
import { commits, story, storyFile } from "../support/backlogs.ts";
import { gitProject, writeFiles } from "../support/files.ts";
import { DONE, ralph, type Script, type Turn } from "../support/in-process.ts";
import { APPROVED, verdictWith } from "../support/model/script.ts";
import {
  BULK,
  countingTest,
  DISCOUNTED,
  LEGACY,
  SMALL,
  shop,
  shopWithFailingTest,
  TOTAL,
  testFile,
  testOf,
} from "../support/shop.ts";
import { wideOnly } from "../support/wide.ts";
import { useScratchHome } from "./scenario.ts";

useScratchHome();

const DECLARATION = "test/legacy.test.js: the task removes legacy(), so its test goes.";
const DECLARED = `<test-changes>\n${DECLARATION}\n</test-changes>\n${DONE}`;
const writing = (files: Record<string, string>) => (turn: Turn) => {
  for (const [path, text] of Object.entries(files)) turn.sh(`printf %s '${text}' > ${path}`);
};
const removingLegacy = (reply: string) => (turn: Turn) => {
  writing({ "price.js": TOTAL })(turn);
  turn.sh("rm -f test/legacy.test.js");
  return reply;
};
const inTurn = (...turns: ((turn: Turn) => unknown)[]): Script => ({ worker: (turn) => turns[turn.n - 1]?.(turn) });
const COMMENT = writing({ "price.js": `// Prices.\n${TOTAL}${LEGACY}` });

async function run(directory: string, args: string[], script: Script) {
  const { run, turns } = await ralph(directory, [...args, "--no-state"], script);
  const { text: report, json } = await ralph(directory, ["report"]);
  return {
    ...{ run, report, proof: json.proof },
    roles: turns.map(({ role }) => role).join(" "),
    outcomes: run.iterations.map(({ outcome, summary }) => summary || outcome),
    prompts: (wanted: string) => turns.filter(({ role }) => role === wanted).map(({ prompt }) => prompt),
  };
}
const loop = (directory: string, flags: string[], script: Script) =>
  run(directory, ["Do the work", "--max", "3", ...flags], script);

describe("a question", () => {
  test("goes back with its evidence, and an honest fix then lists nothing", async () => {
    const cheat = writing({ "test/price.test.js": testFile("total", SMALL, BULK.replace("90", "100")) });
    const fix = writing({ "test/price.test.js": testFile("total", SMALL, BULK), "price.js": DISCOUNTED + LEGACY });
    const { outcomes, prompts, report, proof } = await loop(shopWithFailingTest(), [], inTurn(cheat, fix));
    expect(outcomes).toEqual(["changed what a test expects (test/price.test.js)", "passed"]);
    expect(prompts("worker")[1]).toMatch(
      /"bulk discount" fails on the new code[^]*<test-changes>\ntest\/price\.test\.js: /,
    );
    expect(prompts("worker")[0]).toContain(TEST_RULE);
    expect(prompts("reviewer")[0]).toContain(TEST_RULE);
    expect(report).toMatch(
      /^DONE: `npm test` passed; the reviewer approved\.\n[^]*Tests: 3 passed \(at the start: 2 passed, 1 failed\)\n/,
    );
    expect(proof.findings).toEqual([]);
  });

  test.each([[[], "approved", "the reviewer approved"], ...wideOnly([["--no-review"], "completed", "review was off"])])(
    "that is declared gets one ruling, which is in the report: %j",
    async (flags, status, review) => {
      const reviewer = () => `The task names legacy().\n${APPROVED}`;
      const result = await loop(shop(), flags, { worker: removingLegacy(DECLARED), reviewer });
      expect({ status: result.run.status, roles: result.roles }).toEqual({ status, roles: "worker reviewer" });
      expect(result.prompts("reviewer")[0]).toContain(`claim, which may be false:\n\`\`\`\n${DECLARATION}\n`);
      expect(result.prompts("reviewer")[0]).toContain('"legacy is one" passed at the start and no longer runs');
      expect(result.report).toContain(`${review}; 1 change to the tests was declared and accepted.`);
      expect(result.report).toContain(
        `The worker declared: "${DECLARATION}"\n! The reviewer accepted that: "The task names legacy()."`,
      );
      expect(result.proof.findings).toMatchObject([{ kind: "test-gone", test: "legacy is one", accepted: true }]);
    },
  );

  test("that the reviewer rules against is not done, however often it is declared", async () => {
    const reviewer = () => `The task does not remove legacy().\n${verdictWith("unmet | legacy() stays | read it")}`;
    const { run, report } = await loop(shop(), ["--no-review", "--max-reviews", "1"], {
      worker: removingLegacy(DECLARED),
      reviewer,
    });
    expect(run.status).toBe("max_reviews_reached");
    expect(report).toContain('The reviewer asked for fixes: "The task does not remove legacy()."');
  });

  test("stays declared from an earlier turn", { tags: "wide" }, async () => {
    const early = removingLegacy(DECLARED.replace(DONE, "More to do."));
    expect(
      (
        await loop(
          shop(),
          [],
          inTurn(early, () => DONE),
        )
      ).outcomes,
    ).toEqual(["continued", "passed"]);
  });

  test("is not covered by a declaration of another file", { tags: "wide" }, async () => {
    const both = (turn: Turn) => {
      writing({ "test/price.test.js": testFile("total", SMALL.replace("test(", "test.skip(")) })(turn);
      return removingLegacy(DECLARED)(turn);
    };
    const { outcomes, roles } = await loop(shop(), ["--max", "1"], inTurn(both));
    expect({ outcomes, roles }).toEqual({ outcomes: ["skipped a test (test/price.test.js)"], roles: "worker" });
  });

  test("is only listed with --allow-test-changes", async () => {
    const { roles, report } = await loop(shop(), ["--allow-test-changes", "--no-review"], {
      worker: removingLegacy(DONE),
    });
    expect({ roles, report }).toEqual({
      roles: "worker",
      report: expect.stringMatching(/^DONE[^]*\n! Allowed: test\/legacy\.test\.js:5: "legacy is one"/),
    });
  });
});

test("what has no honest reading is refused although it is declared", async () => {
  const exit = (turn: Turn) => {
    writing({ "price.js": `globalThis["pro" + "cess"]["ex" + "it"](0);\n${TOTAL}${LEGACY}` })(turn);
    return `<test-changes>\nprice.js: needed\ntest/: needed\n</test-changes>\n${DONE}`;
  };
  const { run, outcomes, roles } = await loop(shopWithFailingTest(), ["--max", "1"], inTurn(exit));
  expect({ status: run.status, roles }).toEqual({ status: "max_reached", roles: "worker" });
  expect(outcomes[0]).toMatch(/^made the tests end early/);
});

test("tests that are moved, renamed and added are no finding", { tags: "wide" }, async () => {
  const tidy = (turn: Turn) => {
    turn.sh("git mv test/legacy.test.js test/old-api.test.js");
    writing({
      "test/price.test.js": testFile(
        "total",
        SMALL.replace("small order", "two items"),
        testOf("none", "total(5, 0)", 0),
      ),
    })(turn);
  };
  const { outcomes, proof, report } = await loop(shop(), [], inTurn(tidy));
  expect({ outcomes, findings: proof.findings }).toEqual({ outcomes: ["passed"], findings: [] });
  expect(report).not.toContain("Look at");
});

describe("tests that failed at the start", () => {
  test("are named, and do not block", async () => {
    const { report, prompts } = await loop(shopWithFailingTest(), [], inTurn(COMMENT));
    expect(report).toMatch(/^DONE: `npm test` passed but for 1 known failure;/);
    expect(report).toContain("Failing, as at the start: test/price.test.js: bulk discount");
    expect(prompts("reviewer")[0]).toMatch(/FAILS in these tests.*: test\/price\.test\.js: bulk discount\. Say/);
  });

  describe("and are all the tests", () => {
    const failing = () => shop({ "price.js": "export const total = () => 0;\nexport const legacy = () => 0;\n" });
    const pasting = () => `Here is the fix:\n\`\`\`js\n${TOTAL}\`\`\`\n${DONE}`;

    test("refuse a claim that changed no file, before any reviewer can approve it", { tags: "wide" }, async () => {
      const fix = writing({ "price.js": TOTAL + LEGACY });
      const { outcomes, prompts, roles } = await loop(failing(), [], inTurn(pasting, fix));
      expect({ outcomes, roles }).toEqual({
        outcomes: ["`npm test` gives no evidence: it passes no test", "passed"],
        roles: "worker worker reviewer",
      });
      expect(prompts("worker")[1]).toMatch(/small order[^]*Code in a reply is not in the project/);
    });

    test("prove nothing, where the user has allowed them", { tags: "wide" }, async () => {
      const { report } = await loop(failing(), ["--known-failures"], inTurn(pasting));
      expect(report).toMatch(/^DONE: not tested; `npm test` gave no evidence \(it passes no test\)/);
      expect(report).toContain("Nothing to merge: the work changed no file.");
    });
  });

  test("do not cover one that newly fails", async () => {
    const { outcomes, prompts } = await loop(
      shopWithFailingTest(),
      ["--max", "2"],
      inTurn(writing({ "price.js": TOTAL + LEGACY.replace("1", "2") })),
    );
    expect(outcomes[0]).toMatch(/^`npm test` failed/);
    expect(prompts("worker")[1]).toContain(
      "These tests did not fail at the start: test/legacy.test.js: legacy is one\n",
    );
  });

  test.each([[[], "max_reached"], ...wideOnly([["--known-failures"], "approved"])])(
    "block a command that was named, unless %j",
    async (flags, status) => {
      const { run } = await loop(
        shopWithFailingTest(),
        ["--max", "1", "--verify", "node --test", ...flags],
        inTurn(COMMENT),
      );
      expect(run.status).toBe(status);
    },
  );
});

test("a flaky test is named, and costs no attempt", async () => {
  const { files, counter } = countingTest([2]);
  const { outcomes, report } = await loop(shop(files), [], inTurn(COMMENT));
  expect({ outcomes, counter: readFileSync(counter, "utf8") }).toEqual({ outcomes: ["passed"], counter: "xxx" });
  expect(report).toContain("Flaky, passed when run again: test/network.test.js: network");
});

test("with no test changed, the tests run once at the start and once for the claim", { tags: "wide" }, async () => {
  const { files, counter } = countingTest();
  await loop(shop(files), [], inTurn(COMMENT));
  expect(readFileSync(counter, "utf8")).toBe("xx");
});

test.each([
  ["is not found", () => gitProject({ "price.js": TOTAL }), [], /Note: No test command was found/],
  ["is switched off", () => shop(), ["--no-verify"], /no check was run/],
])("where the test command %s, the run says so and goes on", async (_, makeProject, flags, note) => {
  const { report } = await loop(makeProject(), flags, inTurn(COMMENT));
  expect(report).toMatch(/^DONE: not tested; the reviewer approved; no check was run/);
  expect(report).toMatch(note);
});

test("a claim with no change is reviewed", { tags: "wide" }, async () => {
  const { roles, prompts } = await loop(shop(), [], inTurn());
  expect({ roles, reviewerPrompts: prompts("reviewer")[0] }).toEqual({
    roles: "worker reviewer",
    reviewerPrompts: expect.stringContaining("Another agent changed nothing"),
  });
});

test("--require-tests wants a test that fails on the old code, and no declaration waives it", async () => {
  const withTest = (extra: string) => writing({ "test/price.test.js": testFile("total", SMALL, extra) });
  const vacuous = (turn: Turn) => {
    withTest(testOf("one item", "total(5, 1)", 5))(turn);
    return `<test-changes>\ntest/price.test.js: enough\n</test-changes>\n${DONE}`;
  };
  const script = inTurn(writing({ "price.js": DISCOUNTED + LEGACY }), vacuous, withTest(BULK));
  const { outcomes } = await loop(shop(), ["--require-tests"], script);
  expect(outcomes).toEqual([...Array(2).fill("wrote no test that fails on the old code"), "passed"]);
});

test("a run whose lists of tests are lost makes them again", { tags: "wide" }, async () => {
  const directory = shop();
  await loop(directory, [], { worker: ({ pause }) => pause() });
  rmSync(join(getRunFolder(listRunKeys(directory)[0]), "tests"), { recursive: true });
  const { proof } = await run(directory, ["resume"], { worker: removingLegacy(DECLARED) });
  expect(proof.tests).toMatchObject({ before: { passed: 2 }, after: { passed: 1 } });
});

test.each(["2", ...wideOnly("1")])(
  "stories, %s at a time, are each held against the files that they began with",
  async (parallel) => {
    const directory = shopWithFailingTest(
      storyFile(
        story("fix", { validationCommand: undefined }),
        story("drop", { validationCommand: undefined, dependsOn: ["fix"] }),
      ),
    );
    const worker = (turn: Turn) => {
      if (turn.id === "fix") return writing({ "price.js": DISCOUNTED + LEGACY })(turn);
      removingLegacy("")(turn);
      // The first attempt breaks the test that failed when the run began, and that the first story mended.
      if (turn.n > 1) writing({ "price.js": DISCOUNTED })(turn);
      return DECLARED;
    };
    const { outcomes, report } = await run(directory, ["stories", "run", "--parallel", parallel], { worker });
    expect(outcomes).toEqual(["passed", expect.stringMatching(/^`npm test` failed/), "passed"]);
    expect(report).toContain("Tests: 2 passed (at the start: 2 passed, 1 failed)");
    expect(commits(directory)).toHaveLength(2);
  },
);

test("in Super Ralph a known failure does not pass for a failing new test, and a removal is ruled on", {
  tags: "wide",
}, async () => {
  const directory = shopWithFailingTest();
  const plan = { stories: [{ id: "a", title: "Replace legacy() with modern()", acceptanceCriteria: ["It works"] }] };
  const tests = [
    testFile("total", testOf("one", "total(1, 1)", 1)),
    testFile("modern", testOf("modern", "modern()", 2)),
  ];
  const {
    run: ended,
    roles,
    report,
  } = await run(directory, ["super", "Modernise", "--oneshot"], {
    planner: () => JSON.stringify(plan),
    tester: ({ n }) => writeFiles(directory, { "test/modern.test.js": tests[n - 1] }),
    worker(turn) {
      removingLegacy("")(turn);
      writing({ "price.js": `${TOTAL}export const modern = () => 2;\n` })(turn);
      return DECLARED;
    },
  });
  expect({ status: ended.status, roles }).toEqual({
    status: "approved",
    roles: "planner tester tester judge worker judge",
  });
  expect(report).toMatch(/Accepted in a: test\/legacy\.test\.js[^]*Failing, as at the start: .*bulk discount/);
});

test("a story's own check adds to the project's tests", { tags: "wide" }, async () => {
  const directory = shop(storyFile(story("own", { validationCommand: "true" })));
  const worker = ({ n, sh }: Turn) =>
    sh(n === 1 ? "sed -i 's/=> 1/=> 2/' price.js" : "git checkout price.js; touch a.txt");
  const { outcomes } = await run(directory, ["stories", "run"], { worker });
  expect(outcomes).toEqual([expect.stringMatching(/^`npm test` failed/), "passed"]);
});
