import { createElement, insert, setProp } from "@opentui/solid";
import { createSignal } from "solid-js";
import type { StatusText } from "./status-line.ts";

const REFRESH_MS = 1000;

interface StatusView {
  /** A text element that follows the run of whichever session `session` gives. */
  element(size: keyof StatusText, session: () => string | undefined, colour: unknown): unknown;
  close(): void;
}

export function createStatusView(directory: () => string | undefined): StatusView {
  const [ticks, setTicks] = createSignal(0);
  let read: typeof import("./status-line.ts").readStatusText | undefined;
  const timer = setInterval(async () => {
    read ??= (await import("./status-line.ts")).readStatusText;
    setTicks(ticks() + 1);
  }, REFRESH_MS);

  function text(size: keyof StatusText, session: string | undefined): string {
    // Reading the signal has the text drawn again at each tick.
    ticks();
    try {
      const folder = directory();
      return (folder && read?.(folder, session)?.[size]) ?? "";
    } catch {
      // A project on another machine, or a record being pruned. /ralph-status says what is wrong.
      return "";
    }
  }

  return {
    element(size, session, colour) {
      const element = createElement("text");
      setProp(element, "fg", colour);
      // The line shares a row with the host's own words, which give way more gracefully.
      if (size === "short") setProp(element, "flexShrink", 0);
      insert(element, () => text(size, session()));
      return element;
    },
    close: () => clearInterval(timer),
  };
}
