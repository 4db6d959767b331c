import { codexEnv } from "../../support/codex.ts";
import { testContract } from "../../support/contract.ts";

testContract("codex", { flags: ["--runtime", "codex"], env: codexEnv, otherModel: ["small", "small"] });
