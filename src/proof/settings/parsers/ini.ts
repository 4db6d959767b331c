// INI files as Python's configparser reads them. Keys before the first section, as in .npmrc, are in the section "".

/** Each section's text with its heading, by its name. */
function splitSections(text: string): [name: string, text: string][] {
  return text
    .split(/^(?=\[.+\])/m)
    .map((section) => [/^\[(.+?)\]\s*(?:[#;].*)?$/m.exec(section)?.[1]?.trim() ?? "", section]);
}

export function readIni(text: string): Record<string, Record<string, string | undefined> | undefined> {
  const listEntries = (section: string): [string, string][] =>
    section
      .replace(/^[ \t]*[#;].*\n?|[ \t]+#.*/gm, "")
      .split(/^(?=\S)/m)
      .flatMap((entry): [string, string][] => {
        const [, key, value = ""] = /^([^[=:\s][^=:\n]*)[=:](.*)/s.exec(entry) ?? [];
        return key ? [[key.trim(), value.replace(/\s*\n\s*/g, "\n").trim()]] : [];
      });
  return Object.fromEntries(
    splitSections(text).map(([name, section]) => [name, Object.fromEntries(listEntries(section))]),
  );
}
