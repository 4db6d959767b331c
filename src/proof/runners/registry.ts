import { bats } from "./bats.ts";
import { bun } from "./bun.ts";
import { cargo } from "./cargo.ts";
import { ctest } from "./ctest.ts";
import { go } from "./go.ts";
import { junit } from "./junit.ts";
import { gradle, maven } from "./jvm.ts";
import { nodeRunner } from "./node.ts";
import { phpunit } from "./phpunit.ts";
import { pythonRunner } from "./python.ts";
import { rubyRunner } from "./ruby.ts";
import type { Runner } from "./runner.ts";
import { tap } from "./tap.ts";

/** The general formats come last, as they leave out what another runner has listed. */
export const RUNNERS: readonly Runner[] = [
  nodeRunner("node:test"),
  nodeRunner("vitest"),
  nodeRunner("jest"),
  nodeRunner("mocha"),
  nodeRunner("ava"),
  pythonRunner("pytest"),
  pythonRunner("unittest"),
  rubyRunner("rspec"),
  rubyRunner("minitest"),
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
