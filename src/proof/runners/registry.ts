import { bats } from "./bats.ts";
import { bun } from "./bun.ts";
import { cargo } from "./cargo.ts";
import { ctest } from "./ctest.ts";
import { go } from "./go.ts";
import { junit } from "./junit.ts";
import { gradle, maven } from "./jvm.ts";
import { createNodeRunner } from "./node.ts";
import { phpunit } from "./phpunit.ts";
import { createPythonRunner } from "./python.ts";
import { createRubyRunner } from "./ruby.ts";
import type { Runner } from "./runner.ts";
import { tap } from "./tap.ts";

/** The general formats come last, as they leave out what another runner has listed. */
export const RUNNERS: readonly Runner[] = [
  createNodeRunner("node:test"),
  createNodeRunner("vitest"),
  createNodeRunner("jest"),
  createNodeRunner("mocha"),
  createNodeRunner("ava"),
  createPythonRunner("pytest"),
  createPythonRunner("unittest"),
  createRubyRunner("rspec"),
  createRubyRunner("minitest"),
  bun,
  phpunit,
  go,
  bats,
  maven,
  gradle,
  cargo,
  ctest,
  junit,
  tap,
];
