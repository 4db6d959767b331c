import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { openSite } from "../../src/adapters/disk/site.ts";
import { findChecks } from "../../src/checks/find/index.ts";
import { check, project } from "./check.ts";

const cmake = (tests: string) => ({
  "CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)\nproject(shop NONE)\nenable_testing()\n${tests}`,
});
const TESTS = `add_test(NAME adds COMMAND true)
add_test(NAME "takes.off" COMMAND sh -c "echo wrong sum; exit 1")
add_test(NAME later COMMAND false)
set_tests_properties(later PROPERTIES DISABLED TRUE)
add_test(NAME skips COMMAND false)
set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 1)
add_test(NAME unbuilt COMMAND ./missing)
`;

async function runFoundCheck(tests: string) {
  const directory = project(cmake(tests));
  const [found] = await findChecks(await openSite(directory), []);
  return check(directory, found!.command);
}

test("the check of a CMake project lists its tests, and builds outside the project", async () => {
  const { verdict, tests, ledger, directory, output } = await runFoundCheck(TESTS);
  expect({ verdict, tests, gaps: ledger?.gaps, left: readdirSync(directory) }, output).toEqual({
    verdict: "failed",
    tests: ["failed (unbuilt)", "failed takes.off", "passed adds", "skipped later", "skipped skips"],
    gaps: [],
    left: ["CMakeLists.txt", "node_modules"],
  });
  expect(ledger?.tests.find(({ titles }) => titles[0] === "takes.off")?.message).toBe("wrong sum");
});

test("the check of a CMake project fails when there are no tests", async () => {
  const { verdict, output } = await runFoundCheck("");
  expect(verdict, output).toBe("failed");
});

test("ctest --stop-on-failure leaves a gap", async () => {
  const { ledger, output } = await check(cmake(TESTS), "cmake -B build && ctest --test-dir build --stop-on-failure");
  expect(ledger?.gaps, output).toEqual([expect.stringContaining("stopped at a failure")]);
});
