import { claudeEnv } from "../support/claude.ts";
import { codexEnv } from "../support/codex.ts";
import { testContract } from "../support/contract.ts";
import { opencodeEnv } from "../support/opencode.ts";

testContract("opencode", { flags: [], env: opencodeEnv, otherModel: ["mock/other", "other"] });
testContract("codex", { flags: ["--runtime", "codex"], env: codexEnv, otherModel: ["small", "small"] });
testContract("claude", { flags: ["--runtime", "claude"], env: claudeEnv, otherModel: ["small", "small"] });
