import { expect, test } from "vitest";
import { declaresDependencies } from "../../src/lib/manifests.ts";

test.each([
  ...["package.json", "web/bun.lockb", "Pipfile.lock", "setup.py", "requirements-dev.txt", "go.sum", "Cargo.lock"],
  ...["Gemfile", "composer.lock", "api/pom.xml", "build.gradle.kts"],
])("a change to %s has --setup run again", (path) => expect(declaresDependencies(path)).toBe(true));

test.each(["my-package.json", "test_setup.py", "pom.xml.md"])("a change to %s does not", (path) =>
  expect(declaresDependencies(path)).toBe(false),
);
