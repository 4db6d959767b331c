import type { TuiPlugin } from "@opencode-ai/plugin/tui";
import { createStatusView } from "../opencode/status-view.ts";

/** The status line by the prompt, and the sidebar's block. */
export const tui: TuiPlugin = async (api) => {
  const view = createStatusView(() => api.state.path.directory);
  const makeSlot =
    (size: "short" | "long") =>
    (_context: unknown, props: { session_id: string }): unknown =>
      view.element(size, () => props.session_id, api.theme.current.accent);
  api.slots.register({
    order: 50,
    slots: { session_prompt_right: makeSlot("short"), sidebar_content: makeSlot("long") },
  });
  api.lifecycle.onDispose(view.close);
};
