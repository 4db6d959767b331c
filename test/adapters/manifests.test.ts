import { expect, test } from "vitest";
import { MANIFEST } from "../../src/adapters/dependencies/manifests.ts";

test.each([
  ...["package.json", "web/bun.lockb", "Pipfile.lock", "setup.py", "requirements-dev.txt", "go.sum", "Cargo.lock"],
  ...["Gemfile", "composer.lock", "api/pom.xml", "build.gradle.kts"],
])("a change to %s has --setup run again", (path) => expect(path).toMatch(MANIFEST));

test.each(["my-package.json", "test_setup.py", "pom.xml.md"])("a change to %s does not", (path) =>
  expect(path).not.toMatch(MANIFEST),
);
