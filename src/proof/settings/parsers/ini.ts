// INI files as Python's configparser reads them. Keys before the first section, as in .npmrc, are in the section "".

/** Each section's text with its heading, by its name. */
function splitSections(text: string): [name: string, text: string][] {
  return text
    .split(/^(?=\[.+\])/m)
    .map((section) => [/^\[(.+?)\]\s*(?:[#;].*)?$/m.exec(section)?.[1]?.trim() ?? "", section]);
}

function readEntries(section: string): Record<string, string> {
  const withoutComments = section.replace(/^[ \t]*[#;].*\n?|[ \t]+#.*/gm, "");
  const entries: [string, string][] = [];
  // An indented line continues the entry before it.
  for (const entry of withoutComments.split(/^(?=\S)/m)) {
    const [, key, value = ""] = /^([^[=:\s][^=:\n]*)[=:](.*)/s.exec(entry) ?? [];
    if (key) entries.push([key.trim(), value.replace(/\s*\n\s*/g, "\n").trim()]);
  }
  return Object.fromEntries(entries);
}

export function readIni(text: string): Record<string, Record<string, string | undefined> | undefined> {
  return Object.fromEntries(splitSections(text).map(([name, section]) => [name, readEntries(section)]));
}
