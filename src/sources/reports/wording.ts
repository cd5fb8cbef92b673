const NAMES_SHOWN = 3;

/** The first few names, and how many more there are. */
export function someOf(names: string[]): string {
  const rest = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
