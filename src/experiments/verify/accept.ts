import { matchTests } from "../../analysis/find-test.ts";
import { ExpectedError } from "../../model/errors.ts";
import { shortName } from "../../model/node-id.ts";
import { makeTest } from "../../model/run.ts";
import type { FailureRecord } from "../../sources/failures/record.ts";
import { someOf } from "../../sources/reports/wording.ts";

/** The known tests that the names mean. A function stands for all its parameters, a class or file for all its tests. */
export function acceptedTests(names: string[], { failures, passing }: FailureRecord): Set<string> {
  if (names.length === 0) return new Set();
  const ids = [...new Set([...failures.keys(), ...passing.keys()])];
  const tests = ids.map((id) => makeTest({ id, name: shortName(id), status: "failed" }));
  return new Set(names.flatMap((name) => {
    const within = ids.filter((id) => id === name || id.startsWith(`${name}::`) || id.startsWith(`${name}[`));
    const found = within.length > 0 ? within : matchTests(tests, name).map(({ id }) => id);
    if (within.length > 0 || found.length === 1) return found;
    if (found.length > 1) {
      throw new ExpectedError("AmbiguousTestNameError", `${name} may be ${someOf(found)}. Accept one by its full id.`);
    }
    const remembered = someOf([...failures.keys()]) || "none";
    throw new ExpectedError("TestNotFoundError", `There is no test ${name} to accept. Remembered are: ${remembered}.`);
  }));
}
