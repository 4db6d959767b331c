import { testContract } from "../../support/contract.ts";
import { opencodeEnv } from "../../support/opencode.ts";

testContract("opencode", { flags: [], env: opencodeEnv, otherModel: ["mock/other", "other"] });
