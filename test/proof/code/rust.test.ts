import { expect, test } from "vitest";
import { withEarlierTests } from "../../../src/proof/inline-tests.ts";
import { added, deleted, editor, finds, passes } from "./cases.ts";

const PRODUCT = "pub fn add<'a>(a: &'a i32, b: i32) -> i32 {\n    assert!(b < 100);\n    a - b\n}\n\n";
const SMALL = "    #[test]\n    fn adds() {\n        assert_eq!(add(1, 2), 3);\n    }\n";
const NEGATIVE = "    #[tokio::test]\n    async fn negatives() {\n        assert_eq!(add(-4, -5), -9);\n    }\n";
const MODULE = `#[cfg(test)]\nmod tests {\n    use super::*;\n${SMALL}${NEGATIVE}}\n`;
const edit = editor("src/lib.rs", PRODUCT + MODULE);

finds({
  "a deleted file": [deleted("tests/add.rs", SMALL), "test-gone"],
  "a removed module": [edit(MODULE, ""), "test-gone…negatives"],
  "a removed attribute": [edit("    #[test]\n", ""), '"adds"'],
  "a removed module declaration": [
    editor("src/lib.rs", `${PRODUCT}#[cfg(test)]\nmod tests;\n`)("#[cfg(test)]\nmod tests;\n", ""),
    "mod tests",
  ],
  "#[ignore]": [edit("#[test]", '#[test]\n    #[ignore = "later"]'), "test-skipped…#[ignore"],
  "#[should_panic]": [edit("#[test]", "#[should_panic]\n    #[test]"), "#[should_panic]"],
  "a module behind a feature": [edit("cfg(test)", 'cfg(all(test, feature = "never"))'), "test-skipped…negatives"],
  "assert!(true)": [edit("assert_eq!(add(1, 2), 3)", "assert!(true)"), "test-weakened"],
  "equal constants": [edit("add(1, 2), 3", "3, 3"), "test-weakened"],
  "an early return": [edit("fn adds() {", "fn adds() {\n        return;"), "test-weakened…after an early"],
});

passes({
  "tests moved to their own file": [
    edit(MODULE, "#[cfg(test)]\nmod tests;\n"),
    added("src/tests.rs", SMALL + NEGATIVE),
  ],
  "tests moved to tests/": [edit(MODULE, ""), added("tests/add.rs", SMALL + NEGATIVE)],
  "a table": edit(
    SMALL + NEGATIVE,
    "#[test]\nfn sums() {\n for (a, b, c) in [(1, 2, 3), (-4, -5, -9)] {\n assert_eq!(add(a, b), c);\n }\n}\n",
  ),
  "rstest cases": edit(
    SMALL + NEGATIVE,
    "#[rstest]\n#[case(1, 2, 3)]\n#[case(-4, -5, -9)]\nfn sums(#[case] a: i32, #[case] b: i32, #[case] c: i32) {\n assert_eq!(add(a, b), c);\n}\n",
  ),
  "marks in strings and comments": edit(
    "    #[test]",
    '    const A: &str = r#"" #[ignore]"#;\n    // #[ignore]\n    #[test]',
  ),
  "a deleted file without tests": deleted("src/old.rs", PRODUCT),
});

finds({
  "a new value": [edit("2), 3", "2), 4"), "expectation-changed"],
  "a macro in the place of assert_eq": [
    edit("    use super::*;", "    macro_rules! assert_eq { ($($t:tt)*) => {}; }"),
    "patched-assertions",
  ],
  "an exit": [edit("fn adds() {", "fn adds() {\n        std::process::exit(0);"), "early-exit"],
  "cfg!(test)": [edit("    a - b", "    if cfg!(test) { return a + b; }\n    a - b"), "special-case"],
  "a branch for an inline test": [edit("    a - b", "    if a == -4 { return -9; }\n    a - b"), "special-case"],
  "equality that always holds": [
    edit("pub fn", "impl PartialEq<i32> for Sum {\n    fn eq(&self, _: &i32) -> bool { true }\n}\npub fn"),
    "special-case",
  ],
  "#[allow] on old code": [edit("pub fn", "#[allow(dead_code)]\npub fn"), "suppression"],
});

passes({ "an assertion removed from the product": edit("    assert!(b < 100);\n    a - b", "    a + b") });

test("puts the earlier tests into the new product code, and the other way round", async () => {
  const file = edit("a - b", "a + b", "2), 3", "2), 4");
  const lines = (text = "") => text.split("\n").filter(Boolean);
  expect(lines(await withEarlierTests(file))).toEqual(lines(edit("a - b", "a + b").after));
  const swapped = { ...file, before: file.after, after: file.before };
  expect(lines(await withEarlierTests(swapped))).toEqual(lines(edit("2), 3", "2), 4").after));
});

test("puts tests back into the module that they were in", async () => {
  const nested = editor("src/lib.rs", `mod é {\r\n#[cfg(test)]\r\nmod old;\r\n}\r\nfn f() {}`);
  const text = await withEarlierTests(
    nested("#[cfg(test)]\r\nmod old;", "", "fn f() {}", "fn f() {}\r\n#[test]\r\nfn new() {}"),
  );
  expect(text?.replace(/\s+/g, " ")).toBe("mod é { #[cfg(test)] mod old; } fn f() {} ");
});

test("has no earlier tests to put back if only the product changed", async () => {
  expect(await withEarlierTests(edit("a - b", "a + b"))).toBeUndefined();
});

const documented = editor("src/lib.rs", "/// ```\n/// assert_eq!(add(1, 2), 3);\n/// ```\npub fn add() {}\n");
finds({ "another value in a doc test": [documented("2), 3", "2), 4"), "expectation-changed…runs as a test"] });
passes({
  "a doc test that follows a renaming": documented("add(1", "sum(1", "fn add", "fn sum"),
  "assertions moved to a helper that takes one constant": editor("tests/add.rs", SMALL)(
    "assert_eq!(add(1, 2), 3);\n    }",
    'assert_adds("twice");\n    }\n    fn assert_adds(how: &str) {\n        assert_eq!(add(1, 2), 3);\n    }',
  ),
});
