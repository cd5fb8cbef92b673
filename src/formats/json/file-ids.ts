// Jest, Mocha and RSpec call a test by its titles, which two files may share.
import type { TestResult } from "../../model/run.ts";
import { projectFolder, relativeTo } from "./project-folder.ts";

/** Puts each test's file before its id, where the report names one. A failure of a whole file has that id already. */
export function prefixFiles(tests: TestResult[]): void {
  const folder = projectFolder([...new Set(tests.map(({ file }) => file ?? ""))]);
  for (const test of tests) {
    if (!test.file) continue;
    const file = relativeTo(folder, test.file);
    test.id = relativeTo(folder, test.id) === file ? file : `${file} > ${test.id}`;
  }
}
