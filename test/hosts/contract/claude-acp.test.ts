import { claudeAcpEnv } from "../../support/acp.ts";
import { testContract } from "../../support/contract.ts";

testContract("claude-acp", {
  flags: ["--runtime", "claude-acp"],
  env: claudeAcpEnv,
  otherModel: ["haiku", "claude-haiku-5-5"],
  countsTitles: true,
});
