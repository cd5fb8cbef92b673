import type { Failure, Run, TestResult } from "../model/run.ts";
import { firstLine } from "../model/text.ts";
import { bareType, fingerprintOf } from "./fingerprint.ts";
import { locationOf } from "./frames.ts";
import { withoutValues } from "./message-shape.ts";

type Sighting = [test: TestResult, run: Pick<Run, "format" | "root">];

/** A summary line cuts a long message short, so one that begins the other says the same. */
function sayTheSame(left: Failure, right: Failure): boolean {
  const [one = "", other = ""] = [left, right].map(({ message }) =>
    withoutValues(firstLine(message ?? "").replace(/(?:\.\.\.|…)$/, ""))
  );
  return one.startsWith(other) || other.startsWith(one);
}

/** Where a failure is, in terms that survive another checkout, shifted lines and an edited literal. */
function placeShape(failure: Failure, root: string | undefined): string | null {
  const frame = locationOf(failure, root);
  return frame && [frame.file.split("/").at(-1), frame.function, withoutValues(frame.source ?? "")].join("\0");
}

/** Other values in the same failure are no change, and neither is evidence that one of the reports leaves out. */
export function causeChanged([before, base]: Sighting, [after, head]: Sighting): boolean {
  if (!before.failure || !after.failure) return false;
  const [oldType, newType] = [bareType(before.failure), bareType(after.failure)];
  if (oldType && newType && oldType !== newType) return true;
  if (fingerprintOf(before, base.root) === fingerprintOf({ ...after, id: before.id }, head.root)) return false;
  // Each format words a failure that has no error type in its own way.
  if (base.format !== head.format && !(oldType && newType)) return false;
  const [from, to] = [placeShape(before.failure, base.root), placeShape(after.failure, head.root)];
  const moved = base.format === head.format && from !== null && to !== null && from !== to;
  return moved || !sayTheSame(before.failure, after.failure);
}
