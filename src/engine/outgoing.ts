// The one gate for all that leaves: commits, branch names, pushes and pull requests. The adapters that make those take
// only a `Cleared` value, and only this module makes one.
import { type Cargo, findLeaks, type Leak } from "./leaks.ts";
import type { OutgoingSecrets } from "./outgoing-secrets.ts";

declare const cleared: unique symbol;
export type Cleared<T> = T & { readonly [cleared]: true };

/** How a push differs from the run's proven work, or from what the user now has. Each list is empty if it does not. */
export interface PushDifferences {
  /** Files of the work that the user now has otherwise, or that would be sent otherwise than they were checked. */
  files: string[];
  /** Files of the work that would be left out, as they cannot be parted from the user's own uncommitted work. */
  left: string[];
  /** Commits that are no part of the work: those from before the run that the remote lacks, and any from since. */
  earlier: string[];
  later: string[];
}

interface Shipment extends Cargo {
  /** Left out for a commit, whose files the run has just checked, and for a push that the user wants as it is. */
  differences?: PushDifferences | undefined;
}

export interface Objections {
  leaks: Leak[];
  differences?: PushDifferences | undefined;
}

export type Clearance<T> = { cleared: Cleared<T>; objections?: never } | { objections: Objections };

/** Undefined if the shipment may leave. Nothing lets a secret through. */
export async function findObjections(secrets: OutgoingSecrets, shipment: Shipment): Promise<Objections | undefined> {
  const leaks = await findLeaks(secrets, shipment);
  const differs = Object.values(shipment.differences ?? {}).some((list) => list.length > 0);
  if (leaks.length === 0 && !differs) return undefined;
  return { leaks, differences: differs ? shipment.differences : undefined };
}

/** Clears `order`, the commit or push that sends the shipment. */
export async function clear<T>(secrets: OutgoingSecrets, shipment: Shipment, order: T): Promise<Clearance<T>> {
  const objections = await findObjections(secrets, shipment);
  return objections ? { objections } : { cleared: order as Cleared<T> };
}

/** Words that Ralph writes, such as a commit's subject or a pull request's body, are masked and never refused. */
export function clearText(secrets: OutgoingSecrets, text: string): Cleared<string> {
  return secrets.mask(text) as Cleared<string>;
}

/** A branch's name cannot be masked. Undefined if it holds a secret. */
export function clearBranch(secrets: OutgoingSecrets, name: string): Cleared<string> | undefined {
  return secrets.find(name).length === 0 ? (name as Cleared<string>) : undefined;
}

/** A merge commit holds nothing that its parents do not, apart from its title. */
export function clearMerge(secrets: OutgoingSecrets, merge: { tree: string; parents: string[]; title: string }) {
  const order = { ...merge, title: clearText(secrets, merge.title) };
  return order as Cleared<typeof order>;
}
