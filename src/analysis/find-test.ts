import { ExpectedError } from "../model/errors.ts";
import { isFailing, type TestResult } from "../model/run.ts";

const IDS_LISTED = 200;
const SUGGESTIONS = 5;

/** From the strictest reading of a name to the loosest. The first that matches any test decides. */
const READINGS: ((test: TestResult, wanted: string) => boolean)[] = [
  ({ id }, wanted) => id === wanted,
  ({ name }, wanted) => name === wanted,
  ({ id }, wanted) => id.endsWith(wanted) && /(?:::|[/.:]|> )$/.test(id.slice(0, -wanted.length)),
  // As JUnit files and pytest's headings write it.
  ({ class_name, name }, wanted) => wanted.endsWith(name) && wanted === `${class_name}::${name}`,
  ({ id, name }, wanted) =>
    wanted.endsWith(name) && id.endsWith(`::${wanted.slice(0, -name.length).replaceAll(".", "::")}${name}`),
  // With an absolute or a Windows path.
  ({ id, name }, wanted) =>
    wanted.endsWith(name) && `/${wanted.replace(/^[^[]*?::/, (file) => file.replaceAll("\\", "/"))}`.endsWith(`/${id}`),
];

export function matchTests(tests: TestResult[], wanted: string): TestResult[] {
  for (const matches of READINGS) {
    const found = tests.filter((test) => matches(test, wanted));
    if (found.length > 0) return found;
  }
  return [];
}

function listOf(tests: TestResult[], max: number): string {
  const rest = tests.length > max ? `\n  and ${tests.length - max} more` : "";
  return tests.slice(0, max).map(({ id }) => `\n  ${id}`).join("") + rest;
}

/** The one test that an id or a name means. `where` names the run for the error. */
export function findTest(tests: TestResult[], wanted: string, where: string): TestResult {
  const found = matchTests(tests, wanted);
  if (found[0] && found.length === 1) return found[0];
  if (found.length > 1) {
    const failingFirst = [...found.filter(isFailing), ...found.filter((test) => !isFailing(test))];
    throw new ExpectedError(
      "AmbiguousTestNameError",
      `${found.length} tests are called ${wanted}. Use one of these full ids:${listOf(failingFirst, IDS_LISTED)}`,
    );
  }
  const failing = tests.filter(isFailing);
  const similar = failing.filter(({ id }) => id.toLowerCase().includes(wanted.toLowerCase()));
  const advice = failing.length === 0
    ? "No test is on record as failing there. Check the name, or run the tests again."
    : `Use the id of a failing test, such as:${listOf(similar.length > 0 ? similar : failing, SUGGESTIONS)}`;
  throw new ExpectedError("TestNotFoundError", `There is no test ${wanted} in ${where}. ${advice}`);
}
