// Runners that live in Ruby. Each is one file in runner-hooks/ruby/runners/.
import { join } from "node:path";
import { readEvents } from "./events.ts";
import type { Runner } from "./runner.ts";

export const createRubyRunner = (name: string): Runner => ({
  name,
  prepare({ env, shipped }): Record<string, string> {
    // Ruby stops when a required file is missing, and RUBYOPT has no way to quote a space.
    const option = `-r${join(shipped, "ruby", "start.rb")}`;
    const options = env.RUBYOPT ?? "";
    return /\s/.test(option) || options.includes(option) ? {} : { RUBYOPT: `${options} ${option}`.trim() };
  },
  read: (evidence) => readEvents(name, evidence),
});
