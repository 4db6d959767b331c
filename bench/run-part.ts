// Runs one part on the installed package, and prints its rows as the benchmark's page has them.
import { removeScratch } from "../test/support/files.ts";
import { startModel } from "../test/support/model/server.ts";
import type { Figure } from "./kit.ts";
import { PARTS } from "./parts.ts";

function formatRow({ what, measured, target, met }: Figure): string {
  if (!target) return `| ${what} | ${measured} | | |`;
  return `| ${what} | ${measured} | ${target} | ${met ? "met" : "**missed**"} |`;
}

const [name, root] = process.argv.slice(2);
const model = await startModel();
try {
  const part = await PARTS[name]();
  const result = await part({ root, model });
  console.log(typeof result === "string" ? `\n${result}` : result.map(formatRow).join("\n"));
} finally {
  model.close();
  await removeScratch();
}
