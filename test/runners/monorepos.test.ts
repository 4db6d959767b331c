// The list of tests survives the tools that start a runner in an environment of their own.

import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { gitProject } from "../support/files.ts";
import { program } from "../support/programs.ts";
import { wideOnly } from "../support/wide.ts";
import { check } from "./check.ts";

test.concurrent("Turborepo in loose mode gives the list of each package", async () => {
  const member = (name: string) => ({
    [`${name}/package.json`]: JSON.stringify({ name, scripts: { test: "node --test" } }),
    [`${name}/a.test.js`]: 'require("node:test")("adds", () => {});',
  });
  const directory = gitProject({
    "package.json": JSON.stringify({ name: "shop", packageManager: "npm@10.8.2", workspaces: ["a", "b"] }),
    "turbo.json": JSON.stringify({ tasks: { test: {} } }),
    ...member("a"),
    ...member("b"),
  });
  const PATH = join(program("turbo"), ".bin") + delimiter + process.env.PATH;
  const variables = { PATH, TURBO_ENV_MODE: "loose", TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1" };
  const { tests, output } = await check(directory, "turbo run test", { variables });
  expect(tests, output).toEqual(["passed a/a.test.js adds", "passed b/a.test.js adds"]);
});

test.concurrent.each([
  // In a project with no ES module, Yarn sets up no loader for them.
  { runner: "mocha", version: "8.0.1", script: "mocha a.test.js" },
  ...wideOnly({ runner: "jest", version: "30.5.2", script: "jest" }),
])("Yarn's Plug'n'Play gives the list of $runner, which lies in an archive", async ({ runner, version, script }) => {
  const directory = gitProject({
    "package.json": JSON.stringify({ scripts: { test: script }, devDependencies: { [runner]: version } }),
    "yarn.lock": "",
    "a.test.js": 'it("adds", () => {});',
  });
  const variables = {
    PATH: join(program("package-managers"), ".bin") + delimiter + process.env.PATH,
    YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
    YARN_ENABLE_TELEMETRY: "false",
    YARN_PNP_ENABLE_ESM_LOADER: String(runner === "jest"),
  };
  const { tests, output } = await check(directory, "yarn install && yarn test", { variables });
  expect(tests, output).toEqual(["passed a.test.js adds"]);
});
