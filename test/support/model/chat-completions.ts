import { randomUUID } from "node:crypto";
import { type Call, type Protocol, textOf } from "./script.ts";

/** Agents name their tools differently; the request's tool list tells them apart. */
export function toolCall(call: Call, tools: string[]): [string, object] {
  if (tools.includes("read_file") || tools.includes("view")) {
    const [shell, write, read] = tools.includes("view")
      ? ["bash", "create", "view"]
      : ["run_shell_command", "write_file", "read_file"];
    if ("shell" in call)
      return [
        shell,
        {
          command: call.shell,
          description: "Run a command",
          ...(tools.includes("edit") && shell !== "bash" && { is_background: false }),
        },
      ];
    if ("write" in call)
      return [
        write,
        write === "create"
          ? { path: call.write, file_text: call.content }
          : { file_path: call.write, content: call.content },
      ];
    if ("read" in call) return [read, { [read === "view" ? "path" : "file_path"]: call.read }];
  }
  const second = !tools.includes("bash") && (tools.includes("shell") || process.env.RALPH_TEST_OPENCODE === "2");
  const path = second ? "path" : "filePath";
  if ("shell" in call) return [second ? "shell" : "bash", { command: call.shell, description: "Run a command" }];
  if ("write" in call) return ["write", { [path]: call.write, content: call.content }];
  if ("read" in call) return ["read", { [path]: call.read }];
  if ("subagent" in call) {
    const task = { description: "Help", prompt: call.subagent };
    return second ? ["subagent", { ...task, agent: "general" }] : ["task", { ...task, subagent_type: "general" }];
  }
  return [call.tool, call.input];
}

export const chatCompletions: Protocol = {
  path: /\/chat\/completions$/,
  read(body, headers) {
    // OpenCode 2 tells of changed instructions in a message of the user's role, which begins no turn.
    const isPrompt = ({ role, content }) =>
      role === "user" && !/^(<system-update>|(<[\w-]+>\s*)?Instructions from: )/.test(textOf(content));
    const last = body.messages.findLastIndex(isPrompt);
    const texts = (messages, role) => messages.filter((m) => m.role === role).map((m) => textOf(m.content));
    return {
      prompt: textOf(body.messages[last]?.content),
      results: texts(body.messages.slice(last + 1), "tool"),
      // On OpenCode 2 the affinity of a child session is its root's.
      session: headers["x-opencode-session-id"] ?? headers["x-session-affinity"] ?? "",
      model: body.model,
      system: texts(body.messages, "system").join("\n"),
      tools: (body.tools ?? []).map((tool) => tool.function.name),
    };
  },
  write(answer, request) {
    const deltas: object[] = answer.reasoning ? [{ reasoning_content: answer.reasoning }] : [];
    for (const [index, content] of [answer.text ?? []].flat().entries()) {
      // Reasoning between two texts is what makes a host store them as separate parts.
      if (index > 0) deltas.push({ reasoning_content: "…" });
      deltas.push({ content });
    }
    for (const [index, call] of (answer.calls ?? []).entries()) {
      const [name, input] = toolCall(call, request.tools);
      const id = `call_${randomUUID().slice(0, 8)}`;
      const json = JSON.stringify(input).slice(0, answer.cutOff ? -5 : undefined);
      deltas.push({ tool_calls: [{ index, id, type: "function", function: { name, arguments: json } }] });
    }
    const input = answer.tokens ?? 100;
    const cache = "cached" in answer && { prompt_tokens_details: { cached_tokens: answer.cached } };
    const finish_reason = answer.cutOff ? "length" : answer.calls?.length ? "tool_calls" : "stop";
    const chunks = [
      ...deltas.map((delta) => ({ choices: [{ index: 0, delta: { role: "assistant", ...delta } }] })),
      {
        choices: [{ index: 0, delta: {}, finish_reason }],
        usage: { prompt_tokens: input, completion_tokens: 20, total_tokens: input + 20, ...cache },
      },
    ];
    const envelope = { id: "scripted", object: "chat.completion.chunk", created: 1, model: request.model };
    const events = chunks.map((chunk) => `data: ${JSON.stringify({ ...envelope, ...chunk })}`);
    if (answer.streamError) return [...events.slice(0, -1), `data: ${JSON.stringify({ error: answer.streamError })}`];
    return answer.unfinished ? events.slice(0, -1) : [...events, "data: [DONE]"];
  },
};
