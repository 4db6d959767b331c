import { copilotEnv, geminiEnv, qwenEnv } from "../support/acp.ts";
import { testContract } from "../support/contract.ts";
import { opencodeEnv } from "../support/opencode.ts";

testContract("opencode acp", {
  flags: ["--runtime", "acp", "--agent-command", "opencode acp"],
  env: (url) => opencodeEnv(url, {}, 1),
  otherModel: ["mock/other", "other"],
  losesTokens: true,
});
testContract("gemini", { flags: ["--runtime", "gemini"], env: geminiEnv, otherModel: ["small", "small"] });
testContract("qwen", { flags: ["--runtime", "qwen"], env: qwenEnv });
testContract("copilot", { flags: ["--runtime", "copilot"], env: copilotEnv, otherModel: ["small", "small"] });
