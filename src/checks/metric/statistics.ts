// Decides whether a number has really become better. docs/dev/proof.md explains the rule, and bench/gains.ts tries it.
import { mean, median, medianAbsoluteDeviation, sampleVariance } from "simple-statistics";
import type { Direction, Noise } from "./kept.ts";

/** Measures the old files or the new ones, once. */
type Sample = (side: "old" | "new") => Promise<number>;

const PAIRS = { least: 3, most: 10 };
/** The evidence for a gain, in standard deviations: `TO_KEEP` from all pairs, and `TO_CONFIRM` without the first. */
const TO_KEEP = 3.3;
const TO_CONFIRM = 2;
/** The evidence must grow by this much with each pair, or no more are taken. */
const TO_GO_ON = 0.3;
/** A value this many standard deviations from the others was disturbed, as by another program. */
const WILD = 4.5;
/** Makes a median absolute deviation a standard deviation. */
const MAD_SCALE = 1.4826;
const Z_95 = 1.96;
/** Caps the weight of earlier measurements, as a machine's noise changes during a night. */
const MOST_FREEDOM = 60;

/** The value of Student's t that is as rare as `z`, by Wallace's approximation. */
export function findCriticalT(z: number, freedom: number): number {
  const scaled = (z * (8 * freedom + 3)) / (8 * freedom + 1);
  return Math.sqrt(freedom * Math.expm1(scaled ** 2 / freedom));
}

/**
 * How much better `after` is than `before`, as a share of their mean size. Unlike a ratio, that works at and below
 * zero.
 */
export function findGain(direction: Direction, before: number, after: number): number {
  if (before === after) return 0;
  const change = (after - before) / ((Math.abs(before) + Math.abs(after)) / 2);
  return direction === "maximize" ? change : -change;
}

/** Leaves out the furthest value if it is wild. Several wild values are noise, and stay. */
function dropWild(values: number[], spread: number): number[] {
  if (values.length < 3 || spread === 0) return values;
  const middle = median(values);
  const distances = values.map((value) => Math.abs(value - middle));
  const furthest = Math.max(...distances);
  return furthest > WILD * spread ? values.toSpliced(distances.indexOf(furthest), 1) : values;
}

/**
 * The noise in successive measurements of the same files. Each is compared with the next, so that a drift is ignored.
 */
function estimateNoise(values: readonly number[]): Noise {
  const steps = values.slice(1).map((value, index) => findGain("maximize", values[index] ?? value, value));
  // Neighbouring steps share a measurement, so they are worth about two thirds of their number.
  return { variance: mean(steps.map((step) => step ** 2)), freedom: (2 * steps.length) / 3 };
}

function addToNoise(noise: Noise, gains: number[]): Noise {
  if (gains.length < 2) return noise;
  const freedom = noise.freedom + gains.length - 1;
  // Two values cannot say which of them is wild, so one try can raise the estimate only so far.
  const own = noise.variance > 0 ? Math.min(sampleVariance(gains), WILD ** 2 * noise.variance) : sampleVariance(gains);
  const variance = (noise.variance * noise.freedom + own * (gains.length - 1)) / freedom;
  return { variance, freedom: Math.min(freedom, MOST_FREEDOM) };
}

interface Pairs {
  old: number[];
  new: number[];
}

/** The sides take turns at going first, so that neither a drift nor a warm cache favours one. */
async function addPair(pairs: Pairs, sample: Sample): Promise<void> {
  const order = pairs.old.length % 2 === 0 ? (["new", "old"] as const) : (["old", "new"] as const);
  for (const side of order) pairs[side].push(await sample(side));
}

const listGains = (direction: Direction, pairs: Pairs): number[] =>
  pairs.old.map((before, index) => findGain(direction, before, pairs.new[index] ?? before));

const isBeyond = (z: number, gains: number[], { variance, freedom }: Noise): boolean =>
  mean(gains) > findCriticalT(z, freedom) * Math.sqrt(variance / gains.length);

export interface NoisyComparison {
  isGain: boolean;
  /** The medians of the two sides. */
  before: number;
  after: number;
  noise: Noise;
}

/** Measures both sides afresh, until the gain is confirmed or there is no hope of that. */
export async function compareNoisy(direction: Direction, known: Noise, sample: Sample): Promise<NoisyComparison> {
  const pairs: Pairs = { old: [], new: [] };
  for (;;) {
    await addPair(pairs, sample);
    const gains = dropWild(listGains(direction, pairs), Math.sqrt(known.variance));
    const count = gains.length;
    const noise = addToNoise(known, gains);
    // The machine, or the new code, may be noisier than all before it.
    const wary = { ...noise, variance: Math.max(noise.variance, count < PAIRS.least ? 0 : sampleVariance(gains)) };
    // The first pair is why the try was measured further, so the others must show the gain by themselves.
    const isGain = count >= PAIRS.least && isBeyond(TO_KEEP, gains, wary) && isBeyond(TO_CONFIRM, gains.slice(1), wary);
    const isHopeless = pairs.old.length === PAIRS.most || !isBeyond(TO_GO_ON * (count - 1), gains, noise);
    if (isGain || isHopeless) return { isGain, before: median(pairs.old), after: median(pairs.new), noise };
  }
}

interface Estimate {
  before: number;
  after: number;
  /** Where `after` lies, given `before`, with 95% confidence. */
  interval: [low: number, high: number];
  noise: Noise;
}

/**
 * Measures `count` fresh pairs. No decision rests on them, so the result is free of the luck by which the tries were
 * kept.
 */
export async function estimateChange(direction: Direction, count: number, sample: Sample): Promise<Estimate> {
  const pairs: Pairs = { old: [], new: [] };
  while (pairs.old.length < count) await addPair(pairs, sample);
  // Noise grows with the value, so positive values are compared on a logarithmic scale.
  const isPositive = [...pairs.old, ...pairs.new].every((value) => value > 0);
  const toScale = isPositive ? Math.log : Number;
  const fromScale = isPositive ? Math.exp : Number;
  const differences = pairs.new.map((after, index) => toScale(after) - toScale(pairs.old[index] ?? after));
  const margin = findCriticalT(Z_95, count - 1) * Math.sqrt(sampleVariance(differences) / count);
  const after = mean(pairs.new.map((value) => toScale(value)));
  return {
    before: fromScale(mean(pairs.old.map((value) => toScale(value)))),
    after: fromScale(after),
    interval: [fromScale(after - margin), fromScale(after + margin)],
    noise: { variance: sampleVariance(listGains(direction, pairs)), freedom: count - 1 },
  };
}

/** How often a quick and a slow command are measured at the start: while the values are equal, and once they differ. */
export const AT_START = { quick: { exact: 5, noisy: 13 }, slow: { exact: 3, noisy: 7 } };

/**
 * Measures the same files again after the `first` value. There is no noise if all values are the same. Otherwise the
 * first is left out, as it may have met cold caches.
 */
export async function calibrate(
  first: number,
  counts: { exact: number; noisy: number },
  sample: () => Promise<number>,
): Promise<{ value: number; noise: Noise | undefined }> {
  const values: number[] = [];
  const repeats = (): boolean => values.every((value) => value === first);
  while (values.length + 1 < (repeats() ? counts.exact : counts.noisy)) values.push(await sample());
  if (repeats()) return { value: first, noise: undefined };
  const calm = dropWild(values, MAD_SCALE * medianAbsoluteDeviation(values));
  return { value: median(values), noise: estimateNoise(calm) };
}
