/** Bad usage or input: exit code 2. The message is one line with the cause and the remedy. */
export class InputError extends Error {}

/** Text, or one of our commands as a person types it. `asCode` puts the command in backticks. */
type MessagePart = string | { command: string; asCode?: boolean };

function spellPart(part: MessagePart, names: Record<string, string> = {}): string {
  if (typeof part === "string") return part;
  return names[part.command] ?? (part.asCode ? `\`${part.command}\`` : part.command);
}

/** An error whose remedy names commands. They stay apart from the text, so that a model can be told of tools in their place. */
export class NeedsCommand extends InputError {
  readonly #parts: MessagePart[];

  constructor(...parts: MessagePart[]) {
    super(parts.map((part) => spellPart(part)).join(""));
    this.#parts = parts;
  }

  /** The message, with the commands that `names` lists replaced. */
  renameCommands(names: Record<string, string>): string {
    return this.#parts.map((part) => spellPart(part, names)).join("");
  }
}

/** The machine is not ready, such as a missing program or an unwritable folder: exit code 1. Worded like InputError. */
export class SetupError extends Error {}

/** Only a person can remove the cause, so a run pauses and keeps its work. The message reads after "blocked: ". */
export class NeedsPerson extends SetupError {}

/** Only a person can remove the cause, but it blocks only one task. The other tasks are built first. */
export class TaskNeedsPerson extends NeedsPerson {}

/** A model has had its tries, and none of its replies could be used. */
export class UnusableReplies extends Error {}

/** A program is not on the PATH. */
export class NotInstalled extends SetupError {}

/** For a `catch`: gives an InputError as a value, and throws any other error again. */
export function catchInputError(error: unknown): InputError {
  if (error instanceof InputError) return error;
  throw error;
}

/** The result of `read`, or the InputError that it throws. */
export function tryForInputError<T>(read: () => T): T | InputError {
  try {
    return read();
  } catch (error) {
    return catchInputError(error);
  }
}

export function getMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT, or of the one that caused this error. */
export function getErrorCode(error: unknown): string | undefined {
  if (typeof error !== "object" || error === null) return undefined;
  return "code" in error ? String(error.code) : getErrorCode(Reflect.get(error, "cause"));
}

export const isDiskFull = (error: unknown): boolean =>
  ["ENOSPC", "EDQUOT", "EFBIG"].includes(getErrorCode(error) ?? "");
