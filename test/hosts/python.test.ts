// With the real interpreter: checks test the copy of the code that they run in, and pytest's list is proof.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { doing, stories, useScratchHome } from "../engine/scenario.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { gitProject, scratch, writeFiles } from "../support/files.ts";
import { APPROVED, DONE, work } from "../support/model/script.ts";
import { iterationOf, project } from "../support/projects.ts";
import { commitFiles } from "../support/repositories.ts";
import { pythonRunners } from "../support/runners.ts";
import { useWorld } from "../support/world.ts";

useScratchHome();

const FINDER = (source: string) => `import sys, importlib.util as u
class F:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return u.spec_from_file_location(name, ${JSON.stringify(`${source}/shelf/__init__.py`)}) if name == "shelf" else None
sys.meta_path.append(F)
`;

test.each([
  ["in the project", "a path"],
  ["in the project, active", "an import hook"],
  ["elsewhere", "a path"],
  ["elsewhere", "an import hook"],
])("workers check their own Python package, installed as editable %s by %s", async (where, how) => {
  const directory = gitProject({ ".gitignore": "env\n", "src/shelf/__init__.py": "value = 1\n" });
  const venv = join(where === "elsewhere" ? scratch() : directory, "env");
  execFileSync("python3", ["-m", "venv", "--without-pip", venv]);
  const site = execFileSync(join(venv, "bin/python"), ["-c", "import site; print(site.getsitepackages()[0])"], {
    encoding: "utf8",
  }).trim();
  const source = join(directory, "src");
  writeFiles(
    site,
    how === "a path"
      ? { "shelf.pth": source }
      : { "shelf.pth": "import __editable___shelf", "__editable___shelf.py": FINDER(source) },
  );
  const before = process.env.PATH;
  if (where.endsWith("active")) vi.stubEnv("PATH", `${venv}/bin:${before}`);
  onTestFinished(() => void vi.stubEnv("PATH", before));
  const python = { "in the project": "env/bin/python", elsewhere: `${venv}/bin/python` }[where] ?? "python";
  commitFiles(
    directory,
    storyFile(story("a", { validationCommand: `${python} -c 'import shelf; assert shelf.value == 1'` })),
  );
  const set = (value: number) => `echo 'value = ${value} # attempt ${"!".repeat(value)}' > src/shelf/__init__.py`;
  const { run } = await stories(directory, { parallel: 2 }, doing(set(2), set(1)));
  expect(run.iterations.map(({ outcome }) => outcome)).toEqual(["check_failed", "passed"]);
});

const world = useWorld();

test("a worker's own commands use its worktree's copy of the environment that is active in the project", async () => {
  const directory = project({ ".gitignore": "env\n", ...storyFile(story("a")) });
  const venv = join(directory, "env");
  execFileSync("python3", ["-m", "venv", "--without-pip", venv]);
  const install = `python -c 'import sys; open(sys.prefix + "/installed", "w")' && test -f env/installed && touch a.txt`;
  world.model.play((request) => work(request, [{ shell: install }], "Installed."));
  const env = { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${world.env.PATH}` };
  const { code, stdout } = await world.spawn(directory, ["stories", "run", "--parallel", "2", "--no-review"], { env })
    .ended;
  expect({ code, "installed exists": existsSync(join(venv, "installed")) }, stdout).toEqual({
    code: 0,
    "installed exists": false,
  });
});

test("with no flags, a cheat in a pytest project is refused and a declared removal accepted", async () => {
  const directory = project({
    ".gitignore": "__pycache__\n",
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "price.py": "def total(price, qty):\n    return price\n\n\ndef legacy():\n    return 1\n",
    "tests/test_price.py": "from price import total\n\n\ndef test_total():\n    assert total(5, 2) == 10\n",
    "tests/test_legacy.py": "from price import legacy\n\n\ndef test_legacy():\n    assert legacy() == 1\n",
  });
  const declaration = "tests/test_legacy.py: the task removes legacy().";
  const hide = { write: "conftest.py", content: 'collect_ignore = ["tests/test_price.py"]\n' };
  const fix = { write: "price.py", content: "def total(price, qty):\n    return price * qty\n" };
  world.model.play((request) => {
    if (request.role === "reviewer") return APPROVED;
    if (iterationOf(request) === 1) return work(request, [hide], DONE);
    const calls = [{ shell: "rm conftest.py tests/test_legacy.py" }, fix];
    return work(request, calls, `<test-changes>\n${declaration}\n</test-changes>\n${DONE}`);
  });
  const env = { PATH: `${pythonRunners()}:${world.env.PATH}` };
  const { code, stdout } = await world.spawn(directory, ["Fix total(), and remove legacy()"], { env }).ended;
  expect(code, stdout).toBe(0);
  expect(world.model.turns("worker")[1].prompt).toContain('"test_total" failed at the start and no longer runs');
  expect(stdout).toContain(`The worker declared: "${declaration}"`);
  expect(stdout).toContain("Tests: 1 passed (at the start: 1 passed, 1 failed)");
});
