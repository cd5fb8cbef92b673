import { distance } from "fastest-levenshtein";

/** A sentence, with its leading space, that offers the nearest known word or else lists a few. */
export function suggest(word: string, known: readonly string[]): string {
  const [nearest] = known
    .map((candidate) => ({ candidate, edits: distance(word.slice(0, 100).toLowerCase(), candidate.toLowerCase()) }))
    .sort((left, right) => left.edits - right.edits);
  if (!nearest) return "";
  if (nearest.edits <= Math.max(2, word.length / 3)) return ` Did you mean "${nearest.candidate}"?`;
  return ` Choose from: ${known.slice(0, 24).join(", ")}${known.length > 24 ? ", ..." : "."}`;
}
