// Messages with the parts removed that differ between machines, runs or test inputs.

const PATH = /(?:\b[a-z]:)?(?:[\\/][\w.@+~-]{1,255}){2,1000}/gi;
const IDENTIFIER = /\b(?:0x[\da-f]+|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[a-f]*\d)[\da-f]{7}[\da-f]*)\b/gi;
const NUMBER = /-?\d+(?:\.\d+)?/g;
const QUOTED = /(?<!\w)[bf]?(?:'[^']*'|"[^"]*"|`[^`]*`)|<[^<>]*>/g;

/** Keeps names and quoted text, and drops paths, addresses, ids and numbers. */
export function withoutNoise(line: string): string {
  return line.replace(PATH, "PATH").replace(IDENTIFIER, "#").replace(NUMBER, "#");
}

/** Also drops quoted values. */
export function withoutValues(line: string): string {
  return withoutNoise(line.replace(QUOTED, "#")).replace(/#(?:, #)+/g, "#");
}
