// npm runs this after `npm install` in a checkout, before `npm pack`, and when installing from a git URL.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/esbuild") || !existsSync("node_modules/zod")) {
  // For `npm install --global <git URL>`, npm clones the repository without installing the build's tools into it.
  const flags = [
    "--global=false",
    "--prefix=.",
    "--include=dev",
    "--ignore-scripts",
    "--no-save",
    "--no-audit",
    "--no-fund",
  ];
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, "install", ...flags], {
    stdio: ["ignore", 2, 2],
  });
  if (status !== 0) process.exit(status ?? 1);
}
await import("./build.mjs");
