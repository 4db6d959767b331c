import { randomUUID } from "node:crypto";
import { type Call, type Protocol, textOf } from "./script.ts";

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** Codex has no tools for files: it reads and writes through its shell. */
function toolCall(call: Call): { name: string; namespace?: string; input: object } {
  const shell = (cmd: string) => ({ name: "exec_command", input: { cmd, login: false } });
  if ("shell" in call) return shell(call.shell);
  if ("read" in call) return shell(`cat ${quoted(call.read)}`);
  if ("write" in call) {
    const path = quoted(call.write);
    return shell(`mkdir -p "$(dirname ${path})" && printf %s ${quoted(call.content)} > ${path}`);
  }
  if ("subagent" in call)
    return { name: "spawn_agent", namespace: "multi_agent_v1", input: { message: call.subagent } };
  const [name, namespace] = call.tool.split(".").reverse();
  return { name, namespace, input: call.input };
}

export const responses: Protocol = {
  path: /\/responses$/,
  read(body, headers) {
    // Codex adds user messages of its own.
    const own = /^<(subagent_notification|environment_context|turn_aborted)>/;
    const last = body.input.findLastIndex((item) => item.role === "user" && !own.test(textOf(item.content)));
    return {
      prompt: textOf(body.input[last]?.content),
      results: body.input
        .slice(last + 1)
        .filter((item) => item.type?.endsWith("_call_output"))
        .map((item) => textOf(item.output)),
      session: headers["thread-id"] ?? "",
      model: body.model,
      system: body.instructions ?? "",
      tools: (body.tools ?? []).map((tool) => tool.name ?? tool.type),
    };
  },
  write(answer, request) {
    const items: object[] = [];
    if (answer.reasoning)
      items.push({ type: "reasoning", summary: [{ type: "summary_text", text: answer.reasoning }] });
    const content = [answer.text ?? []].flat().map((text) => ({ type: "output_text", text }));
    if (content.length > 0) items.push({ type: "message", role: "assistant", content });
    for (const call of answer.calls ?? []) {
      const { input, ...tool } = toolCall(call);
      const call_id = `call_${randomUUID()}`;
      const json = JSON.stringify(input);
      // Most models in Codex's catalogue get no list of tools, and call them from a script.
      items.push(
        request.tools.length > 0
          ? { type: "function_call", call_id, ...tool, arguments: json }
          : { type: "custom_tool_call", call_id, name: "exec", input: `text(await tools.${tool.name}(${json}))` },
      );
    }
    const input = answer.tokens ?? 100;
    const usage = { input_tokens: input, output_tokens: 20, total_tokens: input + 20 };
    return [
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response: { id: `resp_${randomUUID()}`, usage } },
    ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}`);
  },
};
