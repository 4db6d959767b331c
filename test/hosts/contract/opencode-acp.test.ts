import { testContract } from "../../support/contract.ts";
import { opencodeEnv } from "../../support/opencode.ts";

testContract("opencode acp", {
  flags: ["--runtime", "acp", "--agent-command", "opencode acp"],
  env: (url) => opencodeEnv(url, {}, 1),
  otherModel: ["mock/other", "other"],
  losesTokens: true,
  hidesStatus: true,
});
