// A run that the first release stored is killed while this one takes it up.
import { join } from "node:path";
import { unpack } from "../releases/archive.ts";
import { commits } from "../support/backlogs.ts";
import { scratch } from "../support/files.ts";
import { repository } from "../support/programs.ts";
import { read } from "../support/projects.ts";
import type { Mode } from "./plan.ts";
import type { Project } from "./project.ts";

const STORIES = { fixture: "stories", built: ["a.txt", "b.txt", "c.txt"], commits: 3 };
const STORED = {
  loop: { fixture: "loop", built: STORIES.built, commits: 0 },
  series: STORIES,
  parallel: STORIES,
  super: { fixture: "super", built: ["one.mjs", "two.mjs"], commits: 2 },
};

export function storedProject(mode: Mode, home: string): Project {
  const stored = STORED[mode];
  const directory = join(scratch(), "project");
  const file = join(repository, `test/fixtures/releases/7a2ad4f/${stored.fixture}-paused.json`);
  const { runId } = unpack(file, { project: directory, home }).printed.status as { runId: string };
  return {
    ...{ mode, directory, commits: stored.commits > 0, traits: [], start: ["resume"] },
    cast: { hopeless: false, isHonest: true },
    verify: (state) =>
      [
        state.runId !== runId && "lost or doubled work: the stored run is gone",
        state.status !== "approved" && `wrong ending: the status is ${state.status}`,
        stored.built.some((path) => !read(directory, path)) && `false done: one of ${stored.built} is missing`,
        commits(directory).length !== stored.commits && `lost or doubled work: the history is ${commits(directory)}`,
      ].filter((problem) => problem !== false),
  };
}
