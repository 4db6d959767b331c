// The values of --sandbox-allow as they are stored: `PATH`, `PATH:ro` and `$NAME`.

export const READ_ONLY = ":ro";

export interface Allowed {
  writable: string[];
  readable: string[];
  variables: string[];
}

export function parseAllowed(values: readonly string[]): Allowed {
  const allowed: Allowed = { writable: [], readable: [], variables: [] };
  for (const value of values) {
    if (value.startsWith("$")) allowed.variables.push(value.slice(1));
    else if (value.endsWith(READ_ONLY)) allowed.readable.push(value.slice(0, -READ_ONLY.length));
    else allowed.writable.push(value);
  }
  return allowed;
}
