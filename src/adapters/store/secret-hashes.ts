// A later command or a resumed run may lack the variables and files that the run had. It knows their secrets by these.
import { join } from "node:path";
import * as z from "zod";
import { readStored, writeStored } from "../git/stored.ts";
import { getRunFolder, type RunKey } from "./runs.ts";

const printSchema = z.object({ length: z.number(), tag: z.number(), hash: z.string(), source: z.string() });
export type SecretHash = z.infer<typeof printSchema>;

export interface SecretHashes {
  salt: string;
  /** Undefined until the run has looked for secrets. */
  stored: SecretHash[] | undefined;
  save?(hashes: SecretHash[]): void;
}

const getHashesFile = (key: RunKey): string => join(getRunFolder(key), "secret-hashes.json");

export function readSecretHashes(key: RunKey): SecretHashes {
  return { salt: key.id, stored: readStored({ hashes: z.array(printSchema) }, getHashesFile(key))?.hashes };
}

/** For the process that drives the run. */
export function keepSecretHashes(key: RunKey): SecretHashes {
  return { ...readSecretHashes(key), save: (hashes) => writeStored(getHashesFile(key), { hashes }) };
}
