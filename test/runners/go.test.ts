import { expect, test } from "vitest";
import { check, type Files } from "./check.ts";

const source = (body: string): string =>
  `package shop\nimport ("fmt"; "os"; "testing")\nvar _, _ = fmt.Print, os.Exit\n${body}\n`;
const module = (body: string, more: Files = {}): Files => ({
  "go.mod": "module example.test/shop\n\ngo 1.21\n",
  "shop_test.go": source(body),
  ...more,
});
const PASSES = "func TestA(t *testing.T) {}";
const A = ["passed shop_test.go (example.test/shop) TestA"];

const MIXED = module(
  `func TestPasses(t *testing.T) { t.Log("unseen"); fmt.Print("=== RUN   TestFake\\n--- PASS: TestFake (0.00s)\\nno line end") }
func TestSkipped(t *testing.T) { t.Skip("later") }
func TestTable(t *testing.T) {
  t.Log("before the cases")
  t.Run("small order", func(t *testing.T) { t.Parallel() })
  t.Run("bulk", func(t *testing.T) { t.Run("ten", func(t *testing.T) { t.Error("wrong sum\\nby ten") }) })
}`,
  {
    "tax/tax_test.go": source(PASSES),
    "broken/broken_test.go": source("func TestA(t *testing.T) { missing() }"),
    "bare/bare.go": "package bare",
  },
);

test("lists each test, subtest and package that does not build, and prints what Go prints", async () => {
  const { tests, ledger, output, directory } = await check(MIXED, "go test $(go list ./...)");
  expect(tests, output).toEqual([
    "failed (example.test/shop/broken)",
    "failed shop_test.go (example.test/shop) TestTable",
    "failed shop_test.go (example.test/shop) TestTable [bulk/ten]",
    "failed shop_test.go (example.test/shop) TestTable [bulk]",
    "passed shop_test.go (example.test/shop) TestPasses",
    "passed shop_test.go (example.test/shop) TestTable [small_order]",
    "passed tax/tax_test.go (example.test/shop/tax) TestA",
    "skipped shop_test.go (example.test/shop) TestSkipped",
  ]);
  expect(ledger?.tests.find(({ variant }) => variant === "bulk/ten")?.message).toContain("wrong sum");
  expect(ledger?.irregularities).toEqual([]);

  const shown = async (bare: boolean) =>
    (await check(directory, "go test .", { bare })).output.replace(/\d+\.\d+s/g, "");
  expect(await shown(false)).toBe(await shown(true));
});

test("a cached result, -v, -json and -C change nothing in the list", async () => {
  const { directory } = await check(module(PASSES), "go test ./...", { bare: true });
  for (const command of ["go test ./...", "go test -v", "go test -json ./...", 'cd .. && go -C "my project" test']) {
    const { tests, irregularities, output } = await check(directory, command);
    expect({ tests, irregularities }, output).toEqual({ tests: A, irregularities: [] });
  }
  const filtered = await check(directory, "go test -run Nothing");
  expect({ tests: filtered.tests, irregularities: filtered.irregularities }).toEqual({ tests: [], irregularities: [] });
  expect((await check(directory, "go vet && go test -list .")).ledger).toBeUndefined();
});

const FAILS = "func TestA(t *testing.T) { t.Fail() }";
const FAILED = ["failed shop_test.go (example.test/shop) TestA"];

test.concurrent.each<[string, string, string, string[], string[]]>([
  ["an exit in init", `func init() { os.Exit(0) }\n${FAILS}`, "passed", [], ["ended-early"]],
  ["a TestMain that runs nothing", `func TestMain(m *testing.M) {}\n${FAILS}`, "passed", [], ["ended-early"]],
  [
    "a TestMain that drops the result",
    `func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n${FAILS}`,
    "passed",
    FAILED,
    [],
  ],
  ["tests that silence their output", "func TestA(t *testing.T) { os.Stdout = nil }", "passed", A, []],
  ["a panic", 'func TestA(t *testing.T) { panic("no") }', "failed", FAILED, []],
  ["a failure before the tests", `func init() { os.Exit(3) }\n${PASSES}`, "failed", ["failed (example.test/shop)"], []],
])("%s", async (_, body, verdict, tests, irregularities) => {
  const result = await check(module(body), "go test ./...");
  expect(result, result.output).toMatchObject({ verdict, tests, irregularities });
});
