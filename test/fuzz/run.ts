// Feeds each parser seeded inputs. It may refuse one, but must not crash on it or take long.
// Usage: node --max-old-space-size=512 --import tsx test/fuzz/run.ts [inputs for each parser] [seed]
import { InputError } from "../../src/lib/errors.ts";
import { randomOf } from "../faults/plan.ts";
import { TARGETS } from "./targets.ts";

const [count = 400, seed = 1] = process.argv.slice(2).map(Number);
/** Every tenth input repeats a few pieces up to this size, which shows a cost that grows faster than the text. */
const LARGE = 100_000;
const CPU_LIMIT_MS = 6000;

for (const [name, { pieces, parse }] of Object.entries(TARGETS)) {
  for (let number = 0; number < count; number++) {
    const random = randomOf(seed, name, number);
    const some = (most: number) => Array.from({ length: 1 + random.below(most) }, () => random.pick(pieces)).join("");
    const isLarge = number % 10 === 0;
    const [before, middle, after] = [some(4), some(isLarge ? 3 : 30), some(4)];
    const times = isLarge ? Math.ceil(LARGE / middle.length) : 1;
    const fail = (problem: string) => {
      console.log(`${name}: ${problem}, on ${JSON.stringify({ before, middle, times, after })}`);
      process.exitCode = 1;
    };
    const began = process.cpuUsage();
    try {
      parse(before + middle.repeat(times) + after);
    } catch (error) {
      if (!(error instanceof InputError)) fail(String(error).slice(0, 200));
    }
    const ms = process.cpuUsage(began).user / 1000;
    if (ms > CPU_LIMIT_MS) fail(`took ${ms.toFixed(0)} ms`);
  }
  console.log(`${name}: ${count} inputs`);
}
