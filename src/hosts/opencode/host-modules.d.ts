// OpenCode's terminal UI supplies these modules to its plugins. Only what we use is declared.

declare module "@opentui/solid" {
  export function createElement(tag: string): unknown;
  export function insert(parent: unknown, content: () => string): void;
  export function setProp(element: unknown, name: string, value: unknown): void;
}

declare module "solid-js" {
  export function createSignal<T>(value: T): [() => T, (next: T) => void];
}
