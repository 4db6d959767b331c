import { expect, test } from "vitest";
import { SetupError } from "../../../src/lib/errors.ts";
import { readGeneration } from "../../../src/runtimes/opencode/server.ts";

test.each([
  ["1.19.5", 1],
  ["1.100.0", 1],
  ["opencode v2.2.5", 2],
  ["2.10.0-beta.1", 2],
])("%s is OpenCode %i, whatever was expected", (version, generation) => {
  expect({ as1: readGeneration(version, 1), as2: readGeneration(version, 2) }).toEqual({
    as1: generation,
    as2: generation,
  });
});

test("a development build is taken for the OpenCode that was expected", () => {
  expect({ dev: readGeneration("0.0.0-dev-202612", 1), local: readGeneration("local", 2) }).toEqual({
    dev: 1,
    local: 2,
  });
});

test.each(["0.15.3", "1.2.0", "1.18.9", "opencode v2.1.4", "3.0.0"])("%s is refused, with the remedy", (version) => {
  expect(() => readGeneration(version, 1)).toThrow(
    new SetupError(
      `OpenCode ${version} is not supported: ralphproof works with OpenCode 1.19 and later, and with OpenCode 2.2 and later. Install one of those.`,
    ),
  );
});
