import { geminiEnv } from "../../support/acp.ts";
import { testContract } from "../../support/contract.ts";

testContract("gemini", { flags: ["--runtime", "gemini"], env: geminiEnv, otherModel: ["small", "small"] });
