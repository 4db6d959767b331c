import { claudeEnv } from "../../support/claude.ts";
import { testContract } from "../../support/contract.ts";

testContract("claude", { flags: ["--runtime", "claude"], env: claudeEnv, otherModel: ["small", "small"] });
