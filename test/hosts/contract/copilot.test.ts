import { copilotEnv } from "../../support/acp.ts";
import { testContract } from "../../support/contract.ts";

testContract("copilot", { flags: ["--runtime", "copilot"], env: copilotEnv, otherModel: ["small", "small"] });
