import childProcess, { type ChildProcess } from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { homedir } from "node:os";
import { getStateFolder } from "../../../src/adapters/disk/folders.ts";
import { flushedFile } from "./flushed.ts";
import { type Moment, orders, struck } from "./orders.ts";

const real = { ...fs, spawn: childProcess.spawn };
const { kill, fullDisk, unwritable } = orders;
const steps: Partial<Record<Moment["from"], number>> = { start: 0 };
let watchdog: ChildProcess | undefined;
let failingWrites = 0;
let nested = false;

const isNow = (moment: Moment | undefined) => moment !== undefined && steps[moment.from] === moment.step;

function die() {
  if (kill?.watchdog === "too") watchdog?.kill("SIGKILL");
  process.kill(process.pid, "SIGKILL");
}

function step(what: string) {
  if (isNow(kill)) {
    struck(`kill at ${what}`);
    if (kill!.watchdog === "first") watchdog?.kill("SIGKILL");
    if (kill!.afterMs === 0) die();
    setTimeout(die, kill!.afterMs);
  }
  if (isNow(fullDisk)) failingWrites = fullDisk!.writes + 1;
  if (isNow(unwritable)) {
    struck(`unwritable at ${what}`);
    real.renameSync(getStateFolder(), `${getStateFolder()}.aside`);
    real.writeFileSync(getStateFolder(), "");
  }
  for (const from of Object.keys(steps)) steps[from]++;
}

/** As the kernel does it: the write that fills the disk takes a part of its bytes, and later ones take none. */
function writeToFullDisk(name: string, target, data) {
  const filling = failingWrites-- > fullDisk!.writes;
  if (filling) struck(`full disk at ${name} ${target}`);
  const bytes = Buffer.from(data);
  const written = real[name](target, bytes.subarray(0, filling ? bytes.length >> 1 : 0));
  if (filling && name === "writeSync") return written;
  throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
}

/** Puts a step before each of the product's writes and after each of its spawns. */
export function inject() {
  for (const name of ["writeSync", "writeFileSync", "appendFileSync", "renameSync", "linkSync", "rmSync"]) {
    fs[name] = (target, data, ...rest) => {
      if (nested || target === 1 || target === 2) return real[name](target, data, ...rest);
      nested = true;
      try {
        if (/^\{"version".*"status":"(?!running)\w+"(,"\w+":"[^"]*")*,"final"/.test(String(data))) steps.stop ??= 0;
        if (String(data).includes('"prove"')) steps.proof ??= 0;
        if (String(data).includes('"type":"rewind"')) steps.move ??= 0;
        if (/^\{"version":1,"kind":"(files|patch)"/.test(String(data))) steps.save ??= 0;
        step(`${name} ${target}`);
        const fails = failingWrites > 0 && /write|append/.test(name) && data.length > 0;
        const result = fails ? writeToFullDisk(name, target, data) : real[name](target, data, ...rest);
        if (rest[0]?.flush) real.writeFileSync(flushedFile(homedir()), data);
        return result;
      } finally {
        nested = false;
      }
    };
  }
  childProcess.spawn = ((command, args, options) => {
    const child = real.spawn(command, args, options);
    if (/watchdog/.test(args[0])) watchdog = child;
    if (args.includes("commit")) steps.commit ??= 0;
    if (args.includes("checkout-index") || args.includes("-u")) steps.move ??= 0;
    // By then the child has been given its input.
    queueMicrotask(() => step(`${command} ${args.filter((arg) => !/^-c$|=/.test(arg)).slice(0, 2)}`.slice(0, 60)));
    return child;
  }) as typeof childProcess.spawn;
  syncBuiltinESMExports();
  process.on("exit", () => real.writeSync(2, `[steps: ${JSON.stringify(steps)}]\n`));
}
