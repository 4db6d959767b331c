// The WebAssembly files. The package holds them compressed in dist/wasm; a checkout reads them from node_modules.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { brotliDecompressSync } from "node:zlib";
import { SetupError } from "../lib/errors.ts";
import GRAMMARS from "./grammars.json" with { type: "json" };

/** `name` is the file's name in the package, and `origin` the module that scripts/build.mjs makes it from. */
async function readWasm(name: string, origin: string): Promise<Uint8Array> {
  const { url } = import.meta;
  if (url.endsWith(".ts")) return readFile(createRequire(url).resolve(origin));
  // The bundler puts this module either in an entry point or in a shared chunk.
  const dist = new URL(/\/chunks\/[^/]+$/.test(url) ? ".." : ".", url);
  return brotliDecompressSync(await readFile(new URL(`wasm/${name}.wasm.br`, dist)));
}

export const readTreeSitterWasm = (): Promise<Uint8Array> =>
  readWasm("tree-sitter", "web-tree-sitter/web-tree-sitter.wasm");

export const readAstGrepWasm = (): Promise<Uint8Array> => readWasm("ast-grep", "@ast-grep/wasm/wasm_bg.wasm");

/** A grammar that the package would lack is refused in a checkout too, so that the tests notice. */
export async function readGrammarWasm(name: string): Promise<Uint8Array> {
  if (!GRAMMARS.includes(name))
    throw new SetupError(`There is no ${name} grammar. Add it to src/syntax/grammars.json.`);
  return readWasm(name, `tree-sitter-wasm/${name}/tree-sitter-${name}.wasm`);
}
