// Installs the named programs of test/hosts/programs/ ahead of time. A test would install them on first use, and hold
// a core idle while it waits.
import { program } from "./programs.ts";
import { pythonRunners } from "./runners.ts";

for (const name of process.argv.slice(2)) {
  if (name === "python-runners") pythonRunners();
  else program(name);
}
