import { codexAcpEnv } from "../../support/acp.ts";
import { testContract } from "../../support/contract.ts";

testContract("codex-acp", {
  flags: ["--runtime", "codex-acp"],
  env: codexAcpEnv,
  otherModel: ["gpt-6-sol", "gpt-6-sol"],
});
