import { availableParallelism, cpus } from "node:os";
import { removeScratch, scratch } from "../test/support/files.ts";
import { installPacked } from "../test/support/install-package.ts";
import { startModel } from "../test/support/model/server.ts";
import { largeFile, manyFiles } from "./files.ts";
import { first } from "./first.ts";
import { gains } from "./gains.ts";
import { idle, status } from "./idle.ts";
import { plans } from "./plans.ts";
import { probes } from "./probes.ts";
import { records } from "./records.ts";
import { backlog, checkpoint, parallel } from "./scale.ts";
import { gap, longRun, night } from "./turns.ts";

const PARTS = {
  gap,
  first,
  night,
  long: longRun,
  idle,
  status,
  checkpoint,
  parallel,
  backlog,
  records,
  plans,
  files: manyFiles,
  large: largeFile,
  probes,
  gains,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = chosen.find((name) => !(name in PARTS));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

const kit = { root: installPacked(scratch()).root, model: await startModel() };
console.log(
  `${availableParallelism()} cores (${cpus()[0].model}), ${process.platform}, Node ${process.versions.node}\n`,
);
console.log("| Figure | Measured | Target | |\n|---|---|---|---|");
try {
  for (const name of chosen) {
    for (const { what, measured, target, met } of await PARTS[name](kit))
      console.log(`| ${what} | ${measured} | ${target ?? ""} | ${target ? (met ? "met" : "**missed**") : ""} |`);
  }
} finally {
  kit.model.close();
  await removeScratch();
}
