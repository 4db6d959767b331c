/** Output is read in blocks of this size. The first and the last are kept whole. */
const BLOCK = 500_000;
const MIDDLE_BUDGET = 200_000;
const WINDOW = 1500;
/** A rough test for errors that is quick enough for a gigabyte. `isErrorLine` judges the kept lines later. */
const ERROR_HINT = /Error|ERROR|error[:[ ]|FAIL|not ok|panic|Traceback|[✖✗✘×●]/g;

interface Sample {
  text: string;
  /** Nothing was left out. */
  complete: boolean;
}

export const GAP = "[…]";

/** A copy that does not keep the string that it was cut from in memory. */
const detach = (text: string): string => Buffer.from(text, "utf16le").toString("utf16le");

/** Keeps the start and the end of a stream and the first errors between, however the stream is cut into chunks. */
export class Sampler {
  #start: string | undefined;
  #middle = "";
  #pending = "";
  #complete = true;

  push(text: string): void {
    this.#pending += text;
    while (this.#pending.length >= 2 * BLOCK) {
      const block = this.#pending.slice(0, BLOCK);
      const end = block.lastIndexOf("\n") + 1;
      const taken = end > BLOCK / 2 ? block.slice(0, end) : block;
      this.#pending = this.#pending.slice(taken.length);
      if (this.#start === undefined) this.#start = detach(taken);
      else this.#skim(taken);
    }
  }

  #skim(block: string): void {
    this.#complete = false;
    ERROR_HINT.lastIndex = 0;
    while (this.#middle.length < MIDDLE_BUDGET) {
      const hint = ERROR_HINT.exec(block);
      if (!hint) return;
      const start = Math.max(block.lastIndexOf("\n", hint.index) + 1, hint.index - 200);
      const window = block.slice(start, start + WINDOW);
      const lastBreak = window.lastIndexOf("\n");
      const lines = start + lastBreak > hint.index ? window.slice(0, lastBreak) : window;
      this.#middle += detach(`${lines}\n${GAP}\n`);
      ERROR_HINT.lastIndex = start + lines.length;
    }
  }

  finish(): Sample {
    const between = this.#complete ? "" : `\n${GAP}\n${this.#middle}`;
    return { text: (this.#start ?? "") + between + this.#pending, complete: this.#complete };
  }
}
