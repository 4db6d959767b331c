import { test } from "vitest";
import { surviveKillAnd400, useRuntime } from "../support/ladder.ts";
import { opencodeEnv } from "../support/opencode.ts";

const runtime = useRuntime({ flags: [], env: opencodeEnv });

test("a server that we started comes back after a kill, without its commands, and one 400 is tried again", () =>
  surviveKillAnd400(runtime, /opencode\S* serve/));
