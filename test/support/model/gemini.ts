import { toolCall } from "./chat-completions.ts";
import type { Protocol } from "./script.ts";

const textOf = (content) => (content?.parts ?? []).flatMap((part) => part.text ?? []).join("\n");

/** Google's `streamGenerateContent`, which names the model in its path. */
export const gemini: Protocol = {
  path: /:streamGenerateContent$/,
  read(body, _headers, path) {
    const last = body.contents.findLastIndex((content) => content.role === "user" && textOf(content));
    const responses = body.contents
      .slice(last + 1)
      .flatMap(({ parts }) => parts.flatMap((part) => part.functionResponse ?? []));
    return {
      prompt: textOf(body.contents[last]),
      results: responses.map(({ response }) => JSON.stringify(response)),
      session: "",
      model: /models\/(.*):/.exec(path)![1],
      system: textOf(body.systemInstruction),
      tools: (body.tools ?? []).flatMap(({ functionDeclarations = [] }) =>
        functionDeclarations.map(({ name }) => name),
      ),
    };
  },
  write(answer, request) {
    const calls = (answer.calls ?? []).map((call) => toolCall(call, request.tools));
    const parts = [
      ...[answer.text ?? []].flat().map((text) => ({ text })),
      ...calls.map(([name, args]) => ({ functionCall: { name, args } })),
    ];
    const input = answer.tokens ?? 100;
    const usageMetadata = { promptTokenCount: input, candidatesTokenCount: 20, totalTokenCount: input + 20 };
    return [
      `data: ${JSON.stringify({ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata })}`,
    ];
  },
};
