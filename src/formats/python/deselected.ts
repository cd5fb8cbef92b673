import { plural } from "../../model/text.ts";

/** A pass says nothing about the tests that `-k`, `-m` or `--deselect` left out. */
export function deselectedWarnings(count = 0): string[] {
  return count > 0 ? [`${plural(count, "test was", "tests were")} deselected, and did not run.`] : [];
}
