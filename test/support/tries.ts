// A project with a number to lower, and a scripted model's tries at it.
import { gitProject } from "./files.ts";
import { type ModelRequest, work } from "./model/script.ts";

export const COUNT = "grep var a.js | wc -l";

export const vars = (count: number) => `${"var x;\n".repeat(count)}let y;\n`;

export const countedProject = () => gitProject({ "a.js": vars(5) });

export const leave = (request: ModelRequest, count: number) =>
  work(request, [{ write: "a.js", content: vars(count) }], `<change-summary>\nLeave ${count}\nWhy.\n</change-summary>`);
