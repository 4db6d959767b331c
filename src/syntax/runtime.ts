import { setFlagsFromString } from "node:v8";
import { readTreeSitterWasm } from "./wasm.ts";

type TreeSitter = typeof import("web-tree-sitter");

let runtime: Promise<TreeSitter> | undefined;

/**
 * V8's optimising compiler takes seconds and hundreds of megabytes over a grammar's lexer, which is one huge function,
 * and the process waits for it. Its first compiler makes code that is fast enough. Bun has another engine.
 */
function keepToBaselineCompiler(): void {
  if (process.versions.bun) return;
  setFlagsFromString("--no-wasm-tier-up");
  setFlagsFromString("--no-wasm-dynamic-tiering");
}

async function startTreeSitter(): Promise<TreeSitter> {
  const [module, wasmBinary] = await Promise.all([import("web-tree-sitter"), readTreeSitterWasm()]);
  keepToBaselineCompiler();
  await module.Parser.init({ wasmBinary });
  return module;
}

/** tree-sitter, ready for grammars. It is loaded once, on the first call. */
export function loadTreeSitter(): Promise<TreeSitter> {
  runtime ??= startTreeSitter();
  return runtime;
}
