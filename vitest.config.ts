import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { slowestFiles } from "./test/support/slowest-files.ts";

/** Whole commands and runs on real git, with a script in the agent's place. */
const SCENARIOS = ["test/{commands,engine,releases,lifecycle}/*.test.ts"];

/** On OpenCode 1 too, but with tmux, bubblewrap and gh. `npm test` needs only Node and git. */
const NIGHT = ["test/e2e/shared/night.test.ts"];

/** Slow files that mostly repeat what others show. `.ci/run` leaves them out to stay within 20 minutes. */
const WIDE = [
  "test/hosts/contract/{opencode,opencode-acp,copilot,gemini,qwen,claude-acp,codex-acp}.test.ts",
  "test/hosts/{acp-adapters,add-package,ecosystems,faults-on-agents,install-hosts,ladder,mcp,openclaw,python,terminal}.test.ts",
  "test/runners/copies.test.ts",
  "test/engine/{large-files,repositories.property}.test.ts",
  "test/e2e/shared/{control,executable,limits,loop,metric,metric-night,night,ordinary-repository,proof,providers,reviewer,stories,super,tools,week}.test.ts",
];

/** The slow files that the wide suite runs on OpenCode 1. */
const WIDE_ON_1 = [
  "test/e2e/{input,install,own-server,plans,turn-endings}.test.ts",
  "test/e2e/shared/{limits,metric,metric-night,ordinary-repository,providers,stories,super,tools,week}.test.ts",
];

const everywhere = {
  setupFiles: "test/support/each-file.ts",
  tags: [{ name: "wide", description: "Slow for what it adds. `npm test` and `.ci/run` leave it out." }],
};

const noHost = {
  ...everywhere,
  testTimeout: 60_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 30_000, interval: 20 } },
};

const realHost = {
  ...everywhere,
  globalSetup: "test/support/install-package.ts",
  testTimeout: 180_000,
  hookTimeout: 600_000,
  expect: { poll: { timeout: 60_000, interval: 50 } },
};

/** The shared scenarios run a second time here, against OpenCode 2. */
const otherHosts = { ...realHost, env: { RALPH_TEST_OPENCODE: "2" }, maxConcurrency: 2 };

/** Vitest would start the scorecard's files last, as they are small. They run longest, and would leave a core idle. */
class ScorecardFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const sorted = await super.sort(files);
    const isScorecard = (file: TestSpecification) => file.moduleId.includes("/runners/scorecard-");
    return [...sorted.filter(isScorecard), ...sorted.filter((file) => !isScorecard(file))];
  }
}

export default defineConfig({
  test: {
    // The tests of hosts spend a third of their time waiting, so two cores carry three.
    maxWorkers: 3,
    sequence: { sequencer: ScorecardFirst },
    reporters: ["default", slowestFiles],
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: [...SCENARIOS, "test/e2e/**", "test/hosts/**", "test/runners/**", "test/fixtures/**"],
          ...noHost,
        },
      },
      { test: { name: "scenarios", include: SCENARIOS, exclude: WIDE, ...noHost } },
      {
        test: {
          name: "runners",
          include: ["test/runners/*.test.ts"],
          exclude: WIDE,
          ...noHost,
          // The first test of a runner may have to install it.
          testTimeout: 600_000,
          maxConcurrency: 2,
        },
      },
      {
        test: { name: "opencode", include: ["test/e2e/**/*.test.ts"], exclude: [...NIGHT, ...WIDE_ON_1], ...realHost },
      },
      { test: { name: "night", include: NIGHT, ...realHost } },
      {
        test: {
          name: "hosts",
          include: ["test/hosts/**/*.test.ts", "test/e2e/shared/*.test.ts"],
          exclude: [...WIDE, "test/hosts/programs/**"],
          ...otherHosts,
        },
      },
      { test: { name: "wide", include: WIDE, ...otherHosts } },
      { test: { name: "wide-1", include: WIDE_ON_1, ...realHost } },
    ],
  },
});
