// ast-grep's WebAssembly build, on our grammars. It changes tree-sitter's loader and cannot be interrupted, so it
// belongs in a process of its own.
import { loadTreeSitter } from "./runtime.ts";
import { readAstGrepWasm, readGrammarWasm } from "./wasm.ts";

export type AstGrep = typeof import("@ast-grep/wasm");

/** The part of the engine's own API that Node's types leave out. */
declare const WebAssembly: {
  instantiate(bytes: Uint8Array, imports: object): Promise<{ instance: { exports: { __wbindgen_start(): void } } }>;
};

/** In `registerDynamicLanguage` of the result, a `libraryPath` is the name of one of our grammars. */
export async function loadAstGrep(): Promise<AstGrep> {
  const { Language } = await loadTreeSitter();
  const loadBytes = Language.load;
  Language.load = async (input) => loadBytes(typeof input === "string" ? await readGrammarWasm(input) : input);

  // The package's entry point imports its .wasm file as a module, which Node 20 cannot do.
  const bindings = await import("@ast-grep/wasm/wasm_bg.js");
  const { instance } = await WebAssembly.instantiate(await readAstGrepWasm(), { "./wasm_bg.js": bindings });
  bindings.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();
  await bindings.initializeTreeSitter();
  return bindings;
}
