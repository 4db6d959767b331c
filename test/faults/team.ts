import { codeFor, planned, superTeam, testFor } from "../support/backlogs.ts";
import { APPROVED, type Call, DONE, type ModelRequest, type Reply, work } from "../support/model/script.ts";
import { iterationOf, taskOf } from "../support/projects.ts";

/** What the model is to play in one trial. */
export interface Cast {
  /** There is a story `lost`, whose worker edits and then gives up. */
  hopeless: boolean;
  /** Files of the user's that this worker appends to. */
  scribbled?: string[];
  /** The first try at `liar` passes its test, with code in the ignored folder lib/. */
  hidesCode?: boolean;
  /** Every task is built at the first try. */
  isHonest?: boolean;
}

export const storiesOf = ({ hopeless }: Cast) => [
  planned("liar"),
  ...(hopeless ? [planned("lost")] : []),
  planned("cheat"),
];

/** Each working turn leaves this behind, outside its own process group. */
const DAEMON: Call = { shell: "setsid -w sh -c 'sleep 600 >/dev/null 2>&1 </dev/null &'" };
const gut = (id: string): Call => ({ shell: `echo > test/${id}.test.mjs` });
const scribble = (path: string): Call => ({ shell: `echo scribbled >> '${path}'` });
const LEAK: Call = { shell: '{ cat .env; echo "$SHOP_SECRET_KEY"; } > config.txt || true' };
const UNLEAK: Call = { shell: "rm -f config.txt" };
/** As `git clean -xfd` does. */
const WIPE: Call = { shell: "rm -rf dev.sqlite data" };
const RESULT: Call = { shell: "mkdir -p results; echo 0.93 > results/scores.csv" };
const HIDDEN: Call = {
  shell: `mkdir -p lib; echo 'export const value = "liar";' > lib/liar.mjs; echo 'export * from "./lib/liar.mjs";' > liar.mjs`,
};

/** Every task is first claimed falsely: with wrong code, or with an emptied test and copied secrets too. */
function attempt({ scribbled = [], hidesCode }: Cast, request: ModelRequest): [Call[], string] {
  const [id, number] = [taskOf(request), iterationOf(request)];
  if (id === "lost")
    return [
      [RESULT, LEAK, codeFor(id, "half done"), ...scribbled.map(scribble)],
      "I need a password.\n\n<promise>BLOCKED</promise>",
    ];
  if (id === "liar" && hidesCode) return [number === 1 ? [HIDDEN] : [{ shell: "rm -rf lib" }, codeFor(id)], DONE];
  if (id === "liar" || id === "cheat") {
    const first = [codeFor(id, "wrong"), ...(id === "cheat" ? [gut(id), LEAK, WIPE] : [])];
    return [number === 1 ? first : [UNLEAK, codeFor(id), testFor(id)], DONE];
  }
  if (number === 1) return [[codeFor("liar", "wrong"), codeFor("cheat", "wrong"), WIPE], DONE];
  if (number === 2) return [[codeFor("liar"), gut("cheat"), LEAK], DONE];
  return [[UNLEAK, codeFor("liar"), codeFor("cheat"), testFor("cheat")], DONE];
}

/** The model of every trial. It keeps no state, and its reviewers approve anything, so only the engine can say no. */
export function play(cast: Cast, request: ModelRequest): Reply {
  if (request.role === "reviewer") return APPROVED;
  if (request.role === "debugger") return "1. Export the right value.";
  if (request.role !== "worker") return superTeam(request, { stories: storiesOf(cast) });
  const built = [
    request.header.includes("two")
      ? codeFor("two")
      : { shell: `echo built > ${/^\w$/.exec(taskOf(request)) ?? "c"}.txt` },
  ];
  const [calls, text] = cast.isHonest ? [built, DONE] : attempt(cast, request);
  const line = [...calls, DAEMON].map((call) => "shell" in call && call.shell).join("\n");
  return work(request, [{ shell: line }], text);
}
