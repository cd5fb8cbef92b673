import type { Run } from "../../model/run.ts";
import { entriesOf, inBatches } from "./entries.ts";

function* pieces(run: Run): Generator<string, void> {
  let separator = "\n";
  yield "{";
  for (const { id, status } of entriesOf(run)) {
    yield `${separator}  ${JSON.stringify(id)}: "${status === "error" ? "failed" : status}"`;
    separator = ",\n";
  }
  yield "\n}\n";
}

/** A JSON object from the id of each test to its status. The format has no word for an error. */
export function writeStatusMap(run: Run): Iterable<string> {
  return inBatches(pieces(run));
}
