// INI as pytest reads it: `=` or `:`, indented continuation lines, no inline comments and no `%` interpolation.

export type Ini = Map<string, Map<string, string>>;

/** Throws a plain error that names the line. */
export function parseIni(text: string): Ini {
  const sections: Ini = new Map();
  let section: Map<string, string> | undefined;
  let key: string | undefined;
  for (const [index, raw] of text.split(/\r\n|[\r\n]/).entries()) {
    const line = raw.trim();
    if (line === "" || /^[#;]/.test(line)) continue;
    const header = raw.startsWith("[") ? line.split(/[#;]/, 1)[0]?.trimEnd() : undefined;
    const separator = line.search(/[=:]/);
    if (header?.endsWith("]")) {
      section = new Map();
      sections.set(header.slice(1, -1), section);
      key = undefined;
    } else if (/^[\s[]/.test(raw) && section && key !== undefined) {
      section.set(key, `${section.get(key)}\n${line}`.trimStart());
    } else if (section && separator > 0) {
      key = line.slice(0, separator).trim();
      section.set(key, line.slice(separator + 1).trim());
    } else {
      throw new Error(`line ${index + 1} is neither a section nor a setting`);
    }
  }
  return sections;
}
