/**
 * Tools that a run's sessions do not get: ours, and `question`, whose dialog a plugin cannot close when nobody answers.
 */
export const WITHHELD_TOOLS = ["ralph_*", "autopsy_*", "question"];

export const isWithheld = (tool: string): boolean =>
  WITHHELD_TOOLS.some((name) => (name.endsWith("*") ? tool.startsWith(name.slice(0, -1)) : tool === name));
