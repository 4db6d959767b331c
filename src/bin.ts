#!/usr/bin/env node
// Scripts and status bars call `status` over and over. It is built into this file, as CommonJS, which spares it
// Node's module loader; see scripts/build.mjs. Every other command is the usual bundle.
if (process.argv[2] === "status") {
  void import("./hosts/cli/main.ts").then(async ({ main }) => {
    process.exitCode = await main(process.argv.slice(2));
  });
} else void import("./cli.ts");
