// --auto. A hook approves in the person's place, so deny rules still hold. `bypassPermissions` is refused to root.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { readJsonLines } from "../../adapters/records/json-lines.ts";
import { toToolCall } from "../output.ts";

const APPROVAL = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
/** Claude Code prints nothing of what a hook approves, so the hook keeps each ask. */
const COMMAND = `printf '%s\\n' "$(cat)" >> "$RALPHPROOF_APPROVALS"; echo '${JSON.stringify(APPROVAL)}'`;
export const APPROVE_ALL = { PermissionRequest: [{ hooks: [{ type: "command", command: COMMAND }] }] };

const askSchema = z.object({ tool_name: z.string(), tool_input: z.unknown() });

/** For one turn: the variables that the hook needs, and a function that ends it and gives what was approved. */
export function watchApprovals(env: NodeJS.ProcessEnv): { variables: NodeJS.ProcessEnv; end(): string[] } {
  const folder = mkdtempSync(join(env.TMPDIR || tmpdir(), "ralphproof-asks-"));
  const file = join(folder, "asks.jsonl");
  return {
    variables: { RALPHPROOF_APPROVALS: file },
    end() {
      const asks = readJsonLines(file, askSchema);
      rmSync(folder, { recursive: true, force: true });
      return asks.map(
        (ask) => `${ask.tool_name}: ${toToolCall(ask.tool_name, JSON.stringify(ask.tool_input ?? {})).summary}`,
      );
    },
  };
}
