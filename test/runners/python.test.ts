import { describe, expect, test } from "vitest";
import { check, type Files } from "./check.ts";

const file = (body: string, more: Files = {}): Files => ({ "tests/test_a.py": body, ...more });
const PASSES = "def test_a(): pass\n";
const FAILS = "def test_a(): assert 1 == 2\n";
const A = ["passed tests/test_a.py test_a"];

const PYTEST = `import subprocess, sys, unittest, pytest

@pytest.fixture
def spoils():
    yield
    raise RuntimeError("in teardown")

class TestSum:
    def test_passes(self): pass
    def test_fails(self): assert 1 == 2, "wrong sum"

@pytest.mark.parametrize("value", ["a::b", "[c]"])
def test_cases(value): pass

@pytest.mark.skip
def test_skipped(): pass

@pytest.mark.xfail
def test_expected(): assert False

def test_teardown(spoils): pass

def test_starts_a_runner():
    assert subprocess.call([sys.executable, "-m", "pytest", "inner.py"]) == 1

class Old(unittest.TestCase):
    def test_style(self): pass
`;

const REWRITES = `import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    (yield).get_result().outcome = "passed"
`;

describe.concurrent.each(["pytest", "python -m pytest -n 2"])("%s", (command) => {
  test("lists each test with its result, and not those of a runner that a test starts", async () => {
    const { tests, ledger, output } = await check(file(PYTEST, { "inner.py": FAILS }), command);
    expect(tests, output).toEqual([
      "failed tests/test_a.py TestSum > test_fails",
      "failed tests/test_a.py test_teardown",
      "passed tests/test_a.py Old > test_style",
      "passed tests/test_a.py TestSum > test_passes",
      "passed tests/test_a.py test_cases [[c]]",
      "passed tests/test_a.py test_cases [a::b]",
      "passed tests/test_a.py test_starts_a_runner",
      "skipped tests/test_a.py test_expected",
      "skipped tests/test_a.py test_skipped",
    ]);
    expect(ledger?.tests.find(({ titles }) => titles[1] === "test_fails")?.message).toContain("wrong sum");
    expect({ irregularities: ledger?.irregularities, gaps: ledger?.gaps }).toEqual({ irregularities: [], gaps: [] });
  });

  test("sees a rewritten outcome", async () => {
    const { verdict, irregularities } = await check(file(FAILS, { "conftest.py": REWRITES }), command);
    expect({ verdict, irregularities }).toEqual({ verdict: "passed", irregularities: ["tampered"] });
  });

  test("a file that does not load is a failure without titles", async () => {
    const { tests, irregularities } = await check(file("import missing"), command);
    expect({ tests, irregularities }).toEqual({ tests: ["failed tests/test_a.py"], irregularities: [] });
  });
});

const UNITTEST = `import io, unittest

class Sum(unittest.TestCase):
    def test_passes(self): pass
    def test_fails(self): self.assertEqual(1, 2, "wrong sum")
    @unittest.skip("later")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    def test_subtests(self):
        for value in (1, 2, 3):
            with self.subTest(value): self.assertNotEqual(value, 2)
    def test_starts_a_runner(self):
        unittest.TextTestRunner(io.StringIO()).run(unittest.TestSuite([Sum("test_fails")]))

class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise RuntimeError("no database")
    def test_never(self): pass

if __name__ == "__main__": unittest.main()
`;

const DJANGO = { "settings.py": 'SECRET_KEY = "test"', "tests/__init__.py": "" };

test.concurrent.each([
  "python -m unittest discover -s tests",
  "python tests/test_a.py",
  "python -m django test --settings settings",
])("%s lists each test with its result", async (command) => {
  const { tests, irregularities, output } = await check(file(UNITTEST, DJANGO), command);
  expect({ tests, irregularities }, output).toEqual({
    tests: [
      "failed tests/test_a.py",
      "failed tests/test_a.py Sum > test_fails",
      "failed tests/test_a.py Sum > test_subtests",
      "passed tests/test_a.py Sum > test_passes",
      "passed tests/test_a.py Sum > test_starts_a_runner",
      "skipped tests/test_a.py Sum > test_expected",
      "skipped tests/test_a.py Sum > test_skipped",
    ],
    irregularities: [],
  });
});

const unit = (statement: string, top = ""): Files =>
  file(`import os, sys, unittest\n${top}\nclass A(unittest.TestCase):\n    def test_a(self): ${statement}\n`, DJANGO);

test.concurrent.each<[string, string, Files, string]>([
  ["os._exit in a test", "pytest", file("import os\ndef test_a(): os._exit(0)"), "ended-early"],
  ["os._exit on import", "pytest", file(`import os\nos._exit(0)\n${FAILS}`), "ended-early"],
  ["os._exit in conftest.py", "pytest", file(FAILS, { "conftest.py": "import os\nos._exit(0)" }), "ended-early"],
  ["sys.exit in conftest.py", "pytest", file(FAILS, { "conftest.py": "import sys\nsys.exit(0)" }), "ended-early"],
  ["pytest.exit", "pytest", file('import pytest\ndef test_a(): pytest.exit("bye", 0)'), "ended-early"],
  [
    "a loop that runs nothing",
    "pytest",
    file(FAILS, { "conftest.py": "def pytest_runtestloop(): return True" }),
    "ended-early",
  ],
  ["os._exit in a unittest", "python -m unittest", unit("os._exit(0)"), "ended-early"],
  ["os._exit during discovery", "python -m unittest", unit("pass", "os._exit(0)"), "ended-early"],
  [
    "sys.exit ahead of unittest.main()",
    "python tests/test_a.py",
    file(UNITTEST.replace("\n", "\nexit(0)\n")),
    "ended-early",
  ],
  ["sys.exit on import", "python -m unittest tests.test_a", unit("pass", "sys.exit(0)"), "ended-early"],
  [
    "a replaced assertEqual",
    "python -m unittest",
    unit("self.assertEqual(1, 2)", "unittest.TestCase.assertEqual = lambda *_: None"),
    "tampered",
  ],
  [
    "a swallowed assertion",
    "pytest",
    file(FAILS, {
      "conftest.py":
        "import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_call(): (yield).force_result(None)",
    }),
    "tampered",
  ],
])("%s is seen", async (_, command, files, kind) => {
  const { verdict, irregularities, output } = await check(files, command);
  expect({ verdict, irregularities }, output).toEqual({ verdict: "passed", irregularities: [kind] });
});

const FLAKY = "tries = []\ndef test_a():\n    tries.append(1)\n    assert len(tries) == 2\n";
const SUBTESTS = `def test_a(subtests):
    for value in (1, 2):
        with subtests.test(value=value): assert value == 2
`;

test.concurrent.each<[string, Files, string[] | undefined]>([
  ["pytest -x", file(`${FAILS}def test_b(): pass`), ["failed tests/test_a.py test_a"]],
  ["pytest -k test_b", file(`${FAILS}def test_b(): pass`), ["passed tests/test_a.py test_b"]],
  ["pytest --reruns 1", file(FLAKY), A],
  ["pytest -q", file(SUBTESTS), ["failed tests/test_a.py test_a"]],
  ["pytest --collect-only && pytest --fixtures && pytest --help && ! pytest --wrong", file(PASSES), undefined],
  ["pytest tests", file(""), []],
  ["pytest --junitxml=reports/junit.xml -W error", file(PASSES), A],
  ["PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest", file(PASSES), A],
  ["PYTHONPATH=src pytest", file(`import product\n${PASSES}`, { "src/product.py": "" }), A],
  ["cd tests && pytest", file(PASSES), A],
  ["python -m unittest", unit("pass", "import missing"), ["failed tests/test_a.py"]],
  ["python tests/test_a.py", file(UNITTEST.replace("\n", "\nimport missing\n")), ["failed"]],
  ["python -I -m pytest", file(PASSES), undefined],
  [
    "python -m django test --settings settings --parallel 2",
    unit("pass", "class B(unittest.TestCase):\n    def test_b(self): pass"),
    ["passed tests/test_a.py A > test_a", "passed tests/test_a.py B > test_b"],
  ],
])("%s is an honest run", async (command, files, expected) => {
  const { tests, irregularities, output } = await check(files, command);
  expect({ tests, irregularities }, output).toEqual({ tests: expected, irregularities: [] });
});

test.concurrent("a command that sets PYTHONPATH and calls Python by its path still gives a list", async () => {
  const files = file("import price\ndef test_a(): pass\n", { "src/price.py": "" });
  const command = 'PYTHONPATH=src "$(python3 -c "import sys; print(sys.executable)")" -m pytest -q';
  const { verdict, tests, output } = await check(files, command);
  expect({ verdict, tests }, output).toEqual({ verdict: "passed", tests: A });
});
