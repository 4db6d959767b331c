import { randomUUID } from "node:crypto";
import { type Call, type Protocol, textOf } from "./script.ts";

function toolCall(call: Call): [string, object] {
  if ("shell" in call) return ["Bash", { command: call.shell }];
  if ("write" in call) return ["Write", { file_path: call.write, content: call.content }];
  if ("read" in call) return ["Read", { file_path: call.read }];
  if ("subagent" in call) return ["Agent", { description: "Help", prompt: call.subagent, run_in_background: false }];
  return [call.tool, call.input];
}

export const messages: Protocol = {
  path: /\/messages$/,
  read(body, headers) {
    const blocks = body.messages
      .filter((message) => message.role === "user")
      .flatMap(({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content));
    // Claude Code adds text of its own to the user's messages.
    const last = blocks.findLastIndex(({ type, text }) => type === "text" && !text.startsWith("<system-reminder>"));
    // Results come in the order in which the calls ended.
    const calls = body.messages.flatMap(({ content }) => content).map((block) => block.id);
    return {
      prompt: blocks[last]?.text ?? "",
      results: blocks
        .slice(last + 1)
        .filter(({ type }) => type === "tool_result")
        .sort((a, b) => calls.indexOf(a.tool_use_id) - calls.indexOf(b.tool_use_id))
        .map(({ content }) => textOf(content)),
      session: headers["x-claude-code-session-id"] ?? "",
      model: body.model,
      system: textOf(body.system),
      tools: (body.tools ?? []).map((tool) => tool.name),
    };
  },
  write(answer, request) {
    const blocks: [start: object, delta: object][] = [];
    if (answer.reasoning) {
      blocks.push([
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking: answer.reasoning },
      ]);
    }
    for (const text of [answer.text ?? []].flat())
      blocks.push([
        { type: "text", text: "" },
        { type: "text_delta", text },
      ]);
    for (const call of answer.calls ?? []) {
      const [name, input] = toolCall(call);
      blocks.push([
        { type: "tool_use", id: `toolu_${randomUUID()}`, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]);
    }
    // As with the real API, the count of output tokens is final only at the end.
    const usage = { input_tokens: answer.tokens ?? 100, output_tokens: 1 };
    const message = {
      id: `msg_${randomUUID()}`,
      type: "message",
      role: "assistant",
      model: request.model,
      content: [],
      usage,
    };
    const stop_reason = answer.calls?.length ? "tool_use" : "end_turn";
    return [
      { type: "message_start", message },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 20 } },
      { type: "message_stop" },
    ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}`);
  },
};
