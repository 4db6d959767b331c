/** What a script sees of one model request, whatever protocol it came in. */
export interface ModelRequest {
  /** The newest user message. */
  prompt: string;
  /** The role in the prompt's `[Ralph <role> …]` line; "chat" without one. */
  role: string;
  /** That whole line. */
  header: string;
  /** Tool results since the prompt; empty in a turn's first request. */
  results: string[];
  session: string;
  model: string;
  system: string;
  tools: string[];
  authorization?: string;
  /** The request as sent. */
  body: string;
  /** Settles when the host hangs up, so a script can hold a turn until it is aborted. */
  closed: Promise<void>;
}

/** A tool call. Each protocol spells `shell`, `write` and `read` as its host does. */
export type Call =
  | { shell: string }
  | { write: string; content: string }
  | { read: string }
  | { subagent: string }
  | { tool: string; input: object };

export interface Answer {
  /** Several strings become separate text parts. */
  text?: string | string[];
  reasoning?: string;
  calls?: Call[];
  /** Input tokens to report; 100 by default. Output is always 20. */
  tokens?: number;
  /** Ends at the limit on output tokens, in the middle of the arguments of the last call. Chat Completions only. */
  cutOff?: boolean;
  /** Sent in place of the answer's end, after HTTP 200. Chat Completions only. */
  streamError?: object;
  /** The stream ends in place of the answer's end. Chat Completions only. */
  unfinished?: boolean;
}

export interface Failure {
  status: number;
  message?: string;
  code?: string;
  headers?: Record<string, string>;
  /** When a ChatGPT plan's limit ends, in seconds since 1970. */
  resetsAt?: number;
}

export type Reply = string | Answer | Failure;
export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

export interface Protocol {
  path: RegExp;
  read(
    body,
    headers,
    path: string,
  ): Pick<ModelRequest, "prompt" | "results" | "session" | "model" | "system" | "tools">;
  /** The server-sent events of an answer, each without its closing blank line. */
  write(answer: Answer, request: ModelRequest): string[];
}

export const DONE = "Finished.\n\n<promise>DONE</promise>";
/** A reviewer's verdict, with these lines as its list. It rejects if one of them is unmet. */
export function verdictWith(...lines: string[]): string {
  const tag = lines.some((line) => line.startsWith("unmet")) ? "NEEDFIX" : "APPROVED";
  return `<requirements>\n${lines.join("\n")}\n</requirements>\n\n<promise>${tag}</promise>`;
}
export const probe = (name: string, script: string) => `<probe name="${name}">\n${script}\n</probe>\n`;
export const APPROVED = verdictWith("met | the task is done | read the change");

/** A turn that makes the calls and then closes with the text. */
export function work(request: ModelRequest, calls: Call[], text: string): Reply {
  return request.results.length === 0 ? { calls } : text;
}

/** A turn that never answers. */
export async function hang(request: ModelRequest): Promise<Reply> {
  await request.closed;
  return "too late";
}

export function textOf(content): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");
}
