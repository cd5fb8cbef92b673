/** Names of the replaced tools. They are accepted wherever ours are, and never advertised. */
export const OLD_NAMES = {
  configFile: { old: "tamesu.yaml", current: "testimony.yaml" },
  environmentPrefix: { old: "TAMESU_", current: "TESTIMONY_" },
  toolPrefix: { old: "tamesu_", current: "suite_" },
  uriPrefixes: [
    { old: "tamesu://", current: "testimony://" },
    { old: "testledger://", current: "testimony://ledger/" },
  ],
} as const;

function renamed(text: string, { old, current }: { old: string; current: string }): string {
  return text.startsWith(old) ? current + text.slice(old.length) : text;
}

export function currentToolName(name: string): string {
  return renamed(name, OLD_NAMES.toolPrefix);
}

export function currentUri(uri: string): string {
  return OLD_NAMES.uriPrefixes.reduce(renamed, uri);
}

/** Reads `TESTIMONY_<suffix>`, or else the same variable under its old prefix. */
export function productVariable(environment: Record<string, string | undefined>, suffix: string): string | undefined {
  const { old, current } = OLD_NAMES.environmentPrefix;
  return environment[current + suffix] || environment[old + suffix] || undefined;
}
