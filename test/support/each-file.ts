import { afterAll } from "vitest";
import { removeScratch } from "./files.ts";

afterAll(removeScratch);

// Reading a bundle of certificates doubles the time that each `node` takes to start. Only installers need it.
for (const name of ["npm_config_cafile", "YARN_HTTPS_CA_FILE_PATH"])
  if (process.env.NODE_EXTRA_CA_CERTS) process.env[name] ??= process.env.NODE_EXTRA_CA_CERTS;
delete process.env.NODE_EXTRA_CA_CERTS;
// Maven runs too briefly to gain from Java's second compiler.
process.env.MAVEN_OPTS ??= "-XX:TieredStopAtLevel=1";
