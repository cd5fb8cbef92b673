// Whole modules of tests that a run has lost. A module that does not compile writes no report, and so no failure.
import { parseNodeId } from "../model/node-id.ts";
import { isFailing, type TestResult } from "../model/run.ts";
import { moduleOf, TOP_MODULE, unqualifiedId } from "./identity.ts";

export interface GoneModule {
  name: string;
  tests: TestResult[];
}

function fileOf(test: TestResult): string | undefined {
  const id = unqualifiedId(test);
  return test.file ?? (id.includes(".py::") ? parseNodeId(id).file : undefined);
}

/** From the widest to the narrowest. A report, class or suite of one test is only that test. */
const LEVELS: { nameOf(test: TestResult): string | undefined; fewest: number }[] = [
  { nameOf: ({ report }) => moduleOf(report) === TOP_MODULE ? undefined : moduleOf(report), fewest: 1 },
  { nameOf: fileOf, fewest: 1 },
  { nameOf: (test) => fileOf(test) ? undefined : test.class_name ?? test.suite, fewest: 2 },
  { nameOf: ({ report }) => report, fewest: 2 },
];

export function goneModules(base: TestResult[], head: TestResult[]): GoneModule[] {
  const [baseIds, headIds] = [new Set(base.map(({ id }) => id)), new Set(head.map(({ id }) => id))];
  const added = head.filter(({ id }) => !baseIds.has(id));
  const addedNames = Map.groupBy(added, ({ name }) => name);
  const accounted = new Set<TestResult>();
  const gone: GoneModule[] = [];
  for (const { nameOf, fewest } of LEVELS) {
    // A module that could not be loaded, or was skipped whole, says so under its own name.
    const present = new Set([
      ...head.map(nameOf),
      ...added.filter((test) => isFailing(test) || test.status === "skipped").map(({ id }) => id),
    ]);
    for (const [name, tests] of Map.groupBy(base, nameOf)) {
      if (name === undefined || present.has(name) || tests.length < fewest) continue;
      if (tests.some(({ id }) => headIds.has(id)) || tests.every((test) => accounted.has(test))) continue;
      for (const test of tests) accounted.add(test);
      // Where every name has turned up elsewhere, the module was renamed. Each new test stands in for one old one.
      const isRenamed = tests.every((test) => addedNames.get(test.name)?.pop());
      if (!isRenamed) gone.push({ name, tests });
    }
  }
  return gone;
}
