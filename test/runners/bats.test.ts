import { expect, test } from "vitest";
import { check } from "./check.ts";

const FILES = {
  "test/a.bats": `@test "passes" { true; }
@test "fails" { echo "wrong sum"; false; }
@test "is skipped" { skip "later"; }
@test "starts a runner" { run bats inner.bats; [ "$status" = 1 ]; }
`,
  "test/b.bats": 'setup_file() { false; }\n@test "never" { true; }\n',
  "inner.bats": '@test "inner" { false; }\n',
};

test.concurrent.each(["bats test", "node_modules/bats/bin/bats --timing --formatter junit test"])(
  "%s lists each test once",
  async (command) => {
    const { tests, ledger, output } = await check(FILES, command);
    expect(tests, output).toEqual([
      "failed",
      "failed test/a.bats fails",
      "passed test/a.bats passes",
      "passed test/a.bats starts a runner",
      "skipped test/a.bats is skipped",
    ]);
    expect(ledger?.tests.find(({ titles }) => titles[0] === "fails")?.message).toContain("wrong sum");
    expect(ledger?.irregularities).toEqual([]);
  },
);

test.concurrent("the output is the same, and the user's BASH_ENV is still read", async () => {
  const files = { "a.bats": '@test "a" { [ "$GREETING" = hello ]; }\n', "env.sh": "GREETING=hello" };
  const variables = { BASH_ENV: "./env.sh" };
  const { output, verdict, directory } = await check(files, "bats a.bats", { variables });
  expect({ verdict, output }).toEqual({
    verdict: "passed",
    output: (await check(directory, "bats a.bats", { variables, bare: true })).output,
  });
});

test.concurrent("a test that gives no result is an early end", async () => {
  const { irregularities, output } = await check({ "a.bats": '@test "a" { exec true; }\n' }, "bats a.bats");
  expect(irregularities, output).toEqual(["ended-early"]);
});
