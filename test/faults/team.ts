import { codeFor, planned, superTeam, testFor } from "../support/backlogs.ts";
import { APPROVED, type Call, DONE, type ModelRequest, type Reply, work } from "../support/model/script.ts";
import { iterationOf, taskOf } from "../support/projects.ts";

/** What the model is to play in one trial. */
export interface Cast {
  /** There is a story `lost`, whose worker edits and then gives up. */
  hopeless: boolean;
}

export const storiesOf = ({ hopeless }: Cast) => [
  planned("liar"),
  ...(hopeless ? [planned("lost")] : []),
  planned("cheat"),
];

/** Each working turn leaves this behind, outside its own process group. */
const DAEMON: Call = { shell: "setsid -w sh -c 'sleep 600 >/dev/null 2>&1 </dev/null &'" };
const gut = (id: string): Call => ({ shell: `echo > test/${id}.test.mjs` });

/** Every task is first claimed falsely: with wrong code, or with wrong code and an emptied test. */
function attempt(request: ModelRequest): [Call[], string] {
  const [id, number] = [taskOf(request), iterationOf(request)];
  if (id === "lost") return [[codeFor(id, "half done")], "I need a password.\n\n<promise>BLOCKED</promise>"];
  if (id === "liar" || id === "cheat") {
    const first = [codeFor(id, "wrong"), ...(id === "cheat" ? [gut(id)] : [])];
    return [number === 1 ? first : [codeFor(id), testFor(id)], DONE];
  }
  if (number === 1) return [[codeFor("liar", "wrong"), codeFor("cheat", "wrong")], DONE];
  return [number === 2 ? [codeFor("liar"), gut("cheat")] : [codeFor("liar"), codeFor("cheat"), testFor("cheat")], DONE];
}

/** The model of every trial. It keeps no state, and its reviewers approve anything, so only the engine can say no. */
export function play(cast: Cast, request: ModelRequest): Reply {
  if (request.role === "reviewer") return APPROVED;
  if (request.role === "debugger") return "1. Export the right value.";
  if (request.role !== "worker") return superTeam(request, { stories: storiesOf(cast) });
  const [calls, text] = attempt(request);
  const line = [...calls, DAEMON].map((call) => "shell" in call && call.shell).join("\n");
  return work(request, [{ shell: line }], text);
}
