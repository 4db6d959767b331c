import { homedir } from "node:os";
import { basename, join } from "node:path";
import { listFolder, readText } from "../../adapters/disk/files.ts";
import { getOpenCodeConfigFolder } from "../../adapters/disk/folders.ts";
import { parseFrontMatter } from "../../formats/front-matter.ts";
import { InputError, tryForInputError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";

function readDescription(file: string): string | undefined {
  const text = readText(file);
  if (!text) return text;
  const parsed = tryForInputError(() => parseFrontMatter(text, file));
  // The host that owns the file may be more lenient, so it is still offered, by name.
  return parsed instanceof InputError ? "" : toOneLine(String(parsed.data.description ?? ""), 160);
}

/** The skills and agents of the project and the home, by name, with their descriptions. The project's win. */
export function findTooling(directory: string): Map<string, string> {
  const hidden = [".claude", ".codex"];
  const roots = [
    ...[".opencode", ...hidden].map((name) => join(directory, name)),
    getOpenCodeConfigFolder(),
    ...hidden.map((name) => join(homedir(), name)),
  ];
  const folders = roots.flatMap((root) => ["skills", "skill", "agents", "agent"].map((kind) => join(root, kind)));
  const found = new Map<string, string>();
  for (const folder of folders) {
    for (const entry of listFolder(folder).sort()) {
      const name = basename(entry, ".md");
      const description = readDescription(entry === name ? join(folder, entry, "SKILL.md") : join(folder, entry));
      // Our own skills are left out, since they would only start another run.
      if (description !== undefined && !found.has(name) && !/^(ralph-loop|super-ralph)$/.test(name))
        found.set(name, description);
    }
  }
  return found;
}
