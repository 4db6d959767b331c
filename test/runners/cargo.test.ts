import { expect, test } from "vitest";
import { check } from "./check.ts";

const manifest = (name: string): string => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
const crate = (source: string) => ({ "Cargo.toml": manifest("shop"), "src/lib.rs": source });

const WORKSPACE = {
  "Cargo.toml": '[workspace]\nmembers = ["shop", "sales-tax"]\nresolver = "2"\n',
  "shop/Cargo.toml": manifest("shop"),
  "shop/src/lib.rs":
    "mod price;\n/// ```\n/// assert_eq!(shop::one(), 1);\n/// ```\npub fn one() -> u8 { 1 }\n/// ```no_run\n/// shop::two();\n/// ```\npub fn two() {}\n",
  "shop/src/price.rs": `#[cfg(test)] mod tests {
    #[test] fn passes() { println!("printed"); }
    #[test] fn fails() { assert_eq!(1, 2, "wrong sum"); }
    #[test] #[ignore = "later"] fn ignored() {}
    #[test] #[should_panic] fn panics() { panic!() }
  }`,
  "shop/tests/api.rs": "#[test] fn works() {}",
  "sales-tax/Cargo.toml": manifest("sales-tax"),
  "sales-tax/src/lib.rs": "",
  "sales-tax/tests/api.rs": "#[test] fn works() {}",
};

test("lists the tests of a workspace, however quiet or noisy the run", async () => {
  const { tests, ledger, verdict, output, directory } = await check(WORKSPACE, "cargo test --no-fail-fast");
  expect(tests, output).toEqual([
    "failed shop/src/price.rs (shop lib) price > tests > fails",
    "passed sales-tax/tests/api.rs (sales-tax test api) works",
    "passed shop/src/lib.rs (shop doc) one [line 2]",
    "passed shop/src/price.rs (shop lib) price > tests > panics",
    "passed shop/src/price.rs (shop lib) price > tests > passes",
    "passed shop/tests/api.rs (shop test api) works",
    "skipped shop/src/lib.rs (shop doc) two [line 6]",
    "skipped shop/src/price.rs (shop lib) price > tests > ignored",
  ]);
  expect(ledger?.tests.find(({ outcome }) => outcome === "failed")?.message).toContain("wrong sum");
  expect({ verdict, irregularities: ledger?.irregularities, gaps: ledger?.gaps }).toEqual({
    verdict: "failed",
    irregularities: [],
    gaps: [],
  });

  for (const flags of ["-q", "-v --color always", "-- --nocapture --test-threads 1"])
    expect((await check(directory, `cargo test --no-fail-fast ${flags}`)).tests, flags).toEqual(tests);

  const quiet = async (bare: boolean) =>
    (await check(directory, "cargo test -q -p sales-tax", { bare })).output.replace(/\d+\.\d+s/g, "");
  expect(await quiet(false)).toBe(await quiet(true));
});

test.concurrent.each<[string, string, string, string[], string[]]>([
  ["an exit with 0", "#[test] fn a() { std::process::exit(0) }", "passed", [], ["ended-early"]],
  ["an abort", "#[test] fn a() { std::process::abort() }", "failed", ["failed src/lib.rs (shop lib)"], []],
  ["a crate that does not build", "fn a() { missing() }", "failed", ["failed (shop)"], []],
  [
    "a test that leaves a process behind",
    '#[test] fn a() { std::process::Command::new("sleep").arg("600").spawn().unwrap(); }',
    "passed",
    ["passed src/lib.rs (shop lib) a"],
    [],
  ],
])("%s", async (_, source, verdict, tests, irregularities) => {
  const result = await check(crate(source), "cargo test --lib");
  expect(result, result.output).toMatchObject({ verdict, tests, irregularities });
});
