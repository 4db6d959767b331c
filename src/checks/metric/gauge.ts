// Runs the measuring command on a snapshot, in the checker's scratch copy, which is made clean before each run.
import { quoteForShell } from "../../lib/shell-line.ts";
import { takeTail, toPrintable } from "../../lib/text.ts";
import { NO_CACHES, pointAtFolder } from "../blindness.ts";
import type { CheckerPorts, ScratchCopy, Shell } from "../ports.ts";
import type { Conduct, Held } from "./kept.ts";
import { type Printed, pickNumber, readPrinted, TIME } from "./number.ts";

/** How many characters are kept from the end of each stream. */
const WATCHED = 1 << 20;
const SHOWN = 1500;
const MOST_OTHERS = 20;
const MARK = "ralph-measures";
const MARK_LINE = new RegExp(`${MARK}:([\\d ]*)\\n`, "g");
const INNER_MARK = "ralph-saw";
const INNER_LINE = new RegExp(`${INNER_MARK}:([\\d ]*)\\n`, "g");
const BROKEN_PIPE = 141;
/** How the usual languages, linters and the shell report that a program has died or is not there. */
const CRASH = new RegExp(
  [
    String.raw`^Traceback \(most recent|^\s+at .*[(/]node:internal|panicked at |^panic: |^Exception in thread `,
    "^ruff failed|^Oops! Something went wrong|INTERNAL ?ERROR|internal compiler error|^FATAL ERROR",
    String.raw`Segmentation fault|\bKilled(?:$|\s{2})|: (?:command )?not found$`,
  ].join("|"),
  "m",
);
/** xargs exits with this for any failure of its program, so also for a grep that finds nothing. */
const XARGS_FAILURE = 123;

export interface GaugeReading extends Conduct {
  printed: Printed;
  seconds: number;
  hasTimedOut: boolean;
  /** The end of what it printed, with no secret masked. */
  output: string;
}

/** The command gave no number that can be trusted. The message reads after "it ". */
export class NoNumber extends Error {
  readonly output: string;

  constructor(message: string, { output }: Pick<GaugeReading, "output">) {
    super(message);
    this.output = output;
  }
}

const MERGED_ERRORS = /\s2>&1 ?\|(?!\|)/g;

/**
 * Wraps the command so that a part which dies is noticed: in `tool | wc -l` it would count as zero. Bash reports the
 * exit code of each part, and traps report those of earlier commands and of `$(…)`. Error output that the command would
 * throw away or count reaches us too. The two marks give the command's own duration.
 */
function instrument(command: string): string {
  const audible = command.replace(/\s2> ?\/dev\/null/g, "").replace(MERGED_ERRORS, "$& tee -a /dev/stderr |");
  const lines = [
    `exec 9>&2; ralph_note() { [[ $* != *[2-9]* ]] || echo "${INNER_MARK}:$*" >&9; }`,
    `echo ${MARK}: >&9`,
    `set -T; trap 'ralph_note "\${PIPESTATUS[@]}"; trap "ralph_note \\\${PIPESTATUS[@]}" EXIT' DEBUG`,
    audible,
    `echo ${MARK}:$? \${PIPESTATUS[*]} >&9`,
  ];
  return `exec bash -c ${quoteForShell(lines.join("\n"))}`;
}

/** A broken pipe only means that the reader had enough, and xargs's own code stands for its program's failure. */
function normalizeExit(exit: number): number {
  if (exit === BROKEN_PIPE) return 0;
  return exit === XARGS_FAILURE ? 1 : exit;
}

function readExits(text = ""): number[] {
  const codes = text.match(/\d+/g) ?? [];
  return codes.map((code) => normalizeExit(Number(code)));
}

interface GaugeOptions {
  ports: CheckerPorts;
  /** A shell that lists no tests, as listing would slow the command. */
  shell: Shell;
  command: string;
}

export type Gauge = (tree: string) => Promise<GaugeReading>;

export async function openGauge({ ports, shell, command }: GaugeOptions): Promise<Gauge> {
  const { signal, timeoutMs } = ports;
  const hasBash = process.platform !== "win32" && (await ports.openSite(ports.copy.directory)).hasProgram("bash");
  let copy: ScratchCopy | undefined;
  let shown = "";

  return async (tree) => {
    copy ??= await ports.copyToScratch(tree, []);
    await copy.renew(tree, []);
    if (tree !== shown) await copy.showToGit();
    shown = tree;
    const streams = { stdout: "", stderr: "" };
    const marks: number[] = [];
    const began = performance.now();
    const line = pointAtFolder(command, copy);
    const { verdict } = await shell(hasBash ? instrument(line) : line, {
      directory: copy.directory,
      variables: { ...NO_CACHES, ...copy.variables(), BASH_ENV: undefined },
      timeoutMs,
      signal,
      onOutput(stream, text) {
        if (stream === "stderr") marks.push(...Array.from(text.matchAll(MARK_LINE), () => performance.now()));
        streams[stream] += text;
        if (streams[stream].length > 2 * WATCHED) streams[stream] = streams[stream].slice(-WATCHED);
      },
    });
    signal.throwIfAborted();
    const [start = began, end = performance.now()] = marks;
    const [status, ...parts] = readExits([...streams.stderr.matchAll(MARK_LINE)].at(-1)?.[1]);
    const inner = [...streams.stderr.matchAll(INNER_LINE)].flatMap(([, exits]) => readExits(exits));
    const stderr = streams.stderr.replace(MARK_LINE, "").replace(INNER_LINE, "");
    const plainExit = { passed: 0, missing: 127, failed: 1, timeout: 1 }[verdict];
    return {
      // With `2>&1 |` the command filters its error output, so our copy of that output must not give the number.
      printed: readPrinted(streams.stdout, command.search(MERGED_ERRORS) < 0 ? stderr : ""),
      exits: status === undefined ? [plainExit] : parts,
      worstExit: inner.reduce((worst, exit) => Math.max(worst, exit), 0),
      showsCrash: CRASH.test(toPrintable(stderr)),
      seconds: (end - start) / 1000,
      hasTimedOut: verdict === "timeout",
      output: toPrintable(`${takeTail(stderr, SHOWN)}\n${takeTail(streams.stdout, SHOWN)}`).trim(),
    };
  };
}

/** What is asked of each measurement. */
interface Expectation {
  command: string;
  name: string;
  /** How the command went on the files of the start. Absent for that first run itself. */
  atStart?: Conduct;
  held?: Pick<Held, "programs">;
}

/** Says how the command broke down, if it did. A linter may well exit with 1 or 2, so the start says what is normal. */
function findBreakdown(measurement: GaugeReading, value: number, { command, atStart, held }: Expectation) {
  const { exits, worstExit, showsCrash } = measurement;
  // grep exits with 1 once there is nothing left to find.
  const harmless = /\b(?:[ef]?grep|rg)\b/.test([command, ...(held?.programs ?? [])].join(" ")) ? 1 : 0;
  if (!atStart) {
    const worst = Math.max(...exits, value === 0 ? worstExit : 0);
    const isBroken = worst >= 126 || (value === 0 && (worst > 1 || showsCrash));
    return isBroken ? `has a part that breaks down, with exit code ${worst}` : undefined;
  }
  if (showsCrash && !atStart.showsCrash) return "now crashes";
  const worsePart = exits.find((exit, part) => exit > Math.max(harmless, atStart.exits[part] ?? 0));
  if (worsePart === undefined && worstExit <= Math.max(1, atStart.worstExit)) return undefined;
  return `has a part that now fails, with exit code ${worsePart ?? worstExit}`;
}

/** The measurement's number. Throws `NoNumber` if it has none, or if the command broke down. */
export function takeNumber(measurement: GaugeReading, expectation: Expectation): number {
  const { name } = expectation;
  if (measurement.hasTimedOut) throw new NoNumber("does not end within --verify-timeout", measurement);
  const failure = measurement.exits.find((exit) => exit !== 0);
  if (name === TIME && failure !== undefined) throw new NoNumber(`exits with ${failure}`, measurement);
  const value = name === TIME ? measurement.seconds : pickNumber(measurement.printed, name);
  if (typeof value === "string") throw new NoNumber(value, measurement);
  const breakdown = findBreakdown(measurement, value, expectation);
  if (breakdown) throw new NoNumber(breakdown, measurement);
  return value;
}

/** The METRIC lines that were not chosen. */
export function listOthers({ printed }: GaugeReading, name: string): Record<string, number> {
  const others = [...printed.named].filter(([each]) => each !== name).slice(0, MOST_OTHERS);
  return Object.fromEntries(others.map(([each, [value = 0]]) => [each, value]));
}
