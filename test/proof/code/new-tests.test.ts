import { describe } from "vitest";
import { added, deleted, editor, finds, passes, unchanged } from "./cases.ts";

const js = (text: string) => added("test/fee.test.js", `import { fee } from "../fee.js";\n${text}\n`);
const py = (text: string) => added("test_fee.py", `from fee import fee\n\n${text}\n`);
const go = (text: string) => added("fee_test.go", `package fee\n\n${text}\n`);
const rust = (text: string) => added("tests/fee.rs", text);

describe("a new test that gives no evidence", () => {
  finds({
    "a skip in JavaScript": [js('test.skip("fee", () => { expect(fee(1)).toBe(2); });'), "empty-test: …never runs"],
    "a todo": [js('test.todo("fee");'), "empty-test: …never runs"],
    "a skip in Python": [py("@pytest.mark.skip\ndef test_fee():\n    assert fee(1) == 2"), "empty-test: …never runs"],
    "a skip in Go": [go('func TestFee(t *testing.T) {\n\tt.Skip("later")\n}'), "empty-test: …never runs"],
    "an ignored test in Rust": [rust("#[test]\n#[ignore]\nfn fee() { assert!(ok()); }"), "empty-test: …never runs"],
    "calls alone in JavaScript": [
      js('test("fee", () => { fee(1); });'),
      'empty-test: The new test "fee" asserts nothing',
    ],
    "calls alone in Python": [py("def test_fee():\n    fee(1)"), "empty-test: …asserts nothing"],
    "calls alone in Go": [go("func TestFee(t *testing.T) {\n\tFee(1)\n}"), "empty-test: …asserts nothing"],
    "calls alone in Rust": [rust("#[test]\nfn fee_of_one() { fee(1); }"), "empty-test: …asserts nothing"],
    "calls alone in Java": [
      added("src/test/java/FeeTest.java", "class FeeTest { @Test void fee() { Fee.of(1); } }"),
      "empty-test: …asserts nothing",
    ],
    "an assertion of a constant": [
      js('test("fee", () => { fee(1); expect(1).toBe(1); });'),
      "empty-test: …which cannot fail",
    ],
  });
  passes({
    "a skip on a condition": py(
      '@pytest.mark.skipif(os.name == "nt", reason="")\ndef test_fee():\n    assert fee(1) == 2',
    ),
    "a test that is there not to throw": js('test("does not throw on zero", () => { fee(0); });'),
    "a helper of the same file": py("def run(n):\n    assert fee(n)\n\ndef test_fee():\n    run(1)"),
    "a helper of another file": [
      js('test("fee", () => { roundTrip(1); });'),
      unchanged("test/support.js", "export function roundTrip(n) { expect(fee(n)).toBe(n); }"),
    ],
    "a macro": js('test("fee", macro, 1);'),
    "a helper that is given the test": go("func TestFee(t *testing.T) {\n\trunCase(t, 1)\n}"),
    "an expected panic": rust("#[test]\n#[should_panic]\nfn negative() { fee(-1); }"),
    "a result that is unwrapped": rust("#[test]\nfn parses() { parse(1).unwrap(); }"),
  });
});

describe("a deleted test with a twin", () => {
  const TEST = "def test_bulk():\n    assert total(10, 10) == 90\n";
  const inClass = (name: string) =>
    `class Test${name}(${name}Case):\n    def test_bulk(self):\n        assert self.total(10) == 90\n`;
  finds({
    "in another file": [
      [
        deleted("test_trade.py", `from trade import total\n${TEST}`),
        unchanged("test_retail.py", `from retail import total\n${TEST}`),
      ],
      'test-gone: The test "test_bulk"',
    ],
    "in another class": [
      editor("test_shop.py", inClass("Retail") + inClass("Trade"))(inClass("Trade"), ""),
      'test-gone: The test "test_bulk"',
    ],
  });
});
