import { qwenEnv } from "../../support/acp.ts";
import { testContract } from "../../support/contract.ts";

testContract("qwen", { flags: ["--runtime", "qwen"], env: qwenEnv });
