// An agent that does what no real one can be made to do on demand. Its argument says how it misbehaves.
import { execSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [fault, project] = process.argv.slice(2);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const sessions = new Map();

function prompt(id, { sessionId, prompt: [{ text }] }) {
  const update = (fields) => send({ method: "session/update", params: { sessionId, update: fields } });
  const say = (words) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: words } });
  function run(command) {
    update({ sessionUpdate: "tool_call", toolCallId: command, kind: "execute", status: "completed", title: command });
    execSync(command, { cwd: sessions.get(sessionId) });
  }
  const answer = () => send({ id, result: { stopReason: "end_turn" } });
  // These go wrong in their first turn, whichever process takes it.
  if (fault?.endsWith("-once") && !existsSync(project)) {
    writeFileSync(project, "");
    const resetsAt = new Date(Date.now() + 7_200_000).toISOString();
    if (fault === "limit-once") return send({ id, error: { code: -32003, message: "Try later", data: { resetsAt } } });
    if (fault === "error-once") return send({ id, error: { code: -32603, message: "Internal error: no idea" } });
    if (fault === "says-once") say(process.argv[4]);
    return answer();
  }
  if (fault === "lags") {
    answer();
    setTimeout(say, 250, "<promise>DO");
    return setTimeout(say, 900, "NE</promise>");
  }
  if (fault === "dies") process.exit(7);
  if (fault === "garbles") return console.log('{"jsonrpc": "2.0", "id"');
  if (fault === "chatters") return console.log("Loading…");
  if (fault === "hangs")
    return update({ sessionUpdate: "tool_call", toolCallId: "1", kind: "execute", status: "in_progress" });
  if (text.startsWith("[Ralph reviewer")) {
    if (project)
      run(`rm README.md; cd "${project}"; echo reviewer > a.txt; touch new.txt new.local; git commit -qam Sneaked`);
    say("<requirements>\nmet | it is done | read a.txt\n</requirements>\n<promise>APPROVED</promise>");
  } else {
    run(`echo ${process.pid} >> a.txt`);
    say(
      { "goes-on": "More to do.", "quotes-a-test": "Error: expected 404 in a.test.js" }[fault] ??
        "<promise>DONE</promise>",
    );
  }
  return send({ id, result: { stopReason: fault === "is-cut" ? "max_tokens" : "end_turn" } });
}

if (fault === "greets") console.log("Welcome!");
createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") send({ id, result: { protocolVersion: fault === "is-newer" ? 9 : 1 } });
  if (method === "session/new") {
    sessions.set(`s${id}`, params.cwd);
    send({ id, result: { sessionId: `s${id}` } });
  }
  if (method === "session/prompt") prompt(id, params);
});
