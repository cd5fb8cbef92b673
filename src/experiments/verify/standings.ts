// What became of each remembered test, and of each test that used to pass, in the runs of one verification.
import path from "node:path";
import { oneLineCause } from "../../analysis/cause.ts";
import { parseNodeId } from "../../model/node-id.ts";
import { isFailing, type TestResult } from "../../model/run.ts";
import type { ObservedOutcome } from "../../sources/failures/circumstances.ts";
import type { Facts, Remembered } from "../../sources/failures/record.ts";
import { selectsSuite } from "../../sources/failures/selection.ts";
import type { Judged } from "./state.ts";

/** A run's results by test and by file. */
export class Results {
  readonly #byId: Map<string, TestResult>;
  readonly #byFile: Map<string, TestResult[]>;
  readonly #foundFiles: Set<string>;
  readonly #foundFolders: Set<string>;
  readonly #unreached: Set<string>;

  constructor(readonly outcome: ObservedOutcome) {
    const { run, found, not_run } = outcome;
    this.#byId = new Map(run.tests.map((test) => [test.id, test]));
    this.#byFile = Map.groupBy(run.tests, ({ id }) => parseNodeId(id).file);
    this.#foundFiles = new Set([...found].map((id) => parseNodeId(id).file));
    this.#foundFolders = new Set([...this.#foundFiles].map((file) => path.posix.dirname(file)));
    this.#unreached = new Set(not_run);
  }

  /** A file that could not be collected is answered for by its tests, and a conftest.py by those below it. */
  of(id: string): TestResult[] {
    const own = this.#byId.get(id);
    if (own || id.includes("::")) return own ? [own] : [];
    if (!/(?:^|\/)conftest\.py$/.test(id)) return this.#byFile.get(id) ?? [];
    return this.outcome.run.tests.filter((test) => test.id.startsWith(id.slice(0, -"conftest.py".length)));
  }

  /** The result of a test's whole file or class, where that was skipped or could not be collected. */
  ofCollector(id: string): TestResult | undefined {
    const { file, scopes } = parseNodeId(id);
    return this.#byId.get(file) ?? this.#byId.get(`${file}::${scopes[0]}`);
  }

  collectedFileOf(id: string): boolean {
    return this.#foundFiles.has(parseNodeId(id).file);
  }

  collectedFolderOf(id: string): boolean {
    return this.#foundFolders.has(path.posix.dirname(parseNodeId(id).file));
  }

  neverReached(id: string): boolean {
    const { run, collected } = this.outcome;
    return this.#unreached.has(id) || (collected.length === 0 && (!run.complete || run.counts.failed > 0));
  }
}

export interface Runs {
  /** Of the remembered tests, as the project configures them. */
  first: Results;
  /** Of the suite, or the selected part of it. */
  suite: Results;
  args: string[];
  /** Whether those arguments ask for a test, so that only the project can have left it out. */
  asksFor(test: string): boolean;
  /** The text of a file that still exists. */
  textOf(file: string): string | null;
}

export function factsOf(test: string, { first, suite }: Runs): Facts | null {
  return (suite.outcome.circumstances.get(test) ?? first.outcome.circumstances.get(test))?.facts ?? null;
}

export function failureDetail({ failure, retries, status }: TestResult): string | undefined {
  return status === "passed" && retries > 0
    ? "It passed only when it was retried."
    : oneLineCause(failure) ?? undefined;
}

function skipped(test: string, { expected_failure, skip_reason }: Partial<TestResult>): Judged {
  const detail = `It is ${expected_failure ? "marked xfail" : "skipped"}${skip_reason ? `: ${skip_reason}` : "."}`;
  return { test, state: "skipped", detail, acceptable: true };
}

function absent(test: string, runs: Results[], { textOf }: Runs): Judged {
  const gone = (detail: string): Judged => ({ test, state: "missing", detail, acceptable: true });
  const leftOut = (detail: string): Judged => ({ test, state: "not_run", detail, acceptable: true });
  const { file, scopes } = parseNodeId(test);
  const text = textOf(file);
  if (text === null) return gone("Its file is gone.");
  const collector = runs.map((results) => results.ofCollector(test)).find(Boolean);
  if (collector?.status === "skipped") return skipped(test, collector);
  if (collector) return { test, state: "not_run", detail: `${collector.id} cannot be collected.` };
  if (runs.some((results) => results.neverReached(test))) {
    return { test, state: "not_run", detail: "pytest stopped before it got there." };
  }
  if (runs.some(({ outcome }) => outcome.found.has(test))) return leftOut("It is deselected.");
  if (runs.some((results) => results.collectedFileOf(test)) || !text.includes(scopes.at(-1) ?? "test")) {
    return gone("Its file no longer has it: it was deleted or renamed, or its parameters were.");
  }
  return leftOut("pytest no longer collects it. See testpaths, --ignore and collect_ignore.");
}

/** Why a result that is reported as a pass is none. */
function hiddenFailure(result: TestResult, { outcome }: Results): string | undefined {
  if (result.status !== "passed") return undefined;
  if (result.retries > 0) return failureDetail(result);
  return outcome.circumstances.get(result.id)?.raised
    ? "It raised an error, which a plugin hid or retried."
    : undefined;
}

/** `fixed` here says only that it ran and passed. */
export function standingOf({ test, in_suite, args: failedWith, skipped_subtests }: Remembered, runs: Runs): Judged {
  const { first, suite, args } = runs;
  const all = [suite, first].flatMap((results) => results.of(test).map((result) => ({ result, results })));
  for (const { result, results } of all) {
    const hidden = hiddenFailure(result, results);
    if (!hidden && !isFailing(result)) continue;
    const failing: Judged = { test, state: "still_failing", detail: hidden ?? failureDetail(result) ?? "It failed." };
    const passedElsewhere = all.some((other) => other.result.id === result.id && other.result.status === "passed");
    if (hidden || !passedElsewhere) return failing;
    if (results === suite) {
      return { ...failing, detail: `${failing.detail} (It passed when run first, but not in the suite.)` };
    }
    const note = "It passed in the suite, but not when run first. If it is meant to need earlier tests, accept it.";
    return { ...failing, detail: `${failing.detail} (${note})`, acceptable: true };
  }
  if (all.some(({ results }) => results.outcome.circumstances.get(test)?.xfail)) {
    return skipped(test, { expected_failure: true });
  }
  // Naming a file makes pytest collect it even if the project ignores it, so only a plain run shows that it does not.
  const deciding = selectsSuite(args) ? [suite] : in_suite ? [first] : [first, suite];
  const results = deciding.flatMap((each) => each.of(test));
  if (results.some(({ status }) => status === "passed")) {
    const skipsMore = deciding.some(({ outcome }) => (outcome.circumstances.get(test)?.skips ?? 0) > skipped_subtests);
    return skipsMore
      ? { test, state: "skipped", detail: "Subtests of it are skipped.", acceptable: true }
      : { test, state: "fixed" };
  }
  const standing = results[0] ? skipped(test, results[0]) : absent(test, deciding, runs);
  if (in_suite || failedWith.length === 0 || standing.state === "missing") return standing;
  return { ...standing, detail: `${standing.detail} It failed in a run with the arguments: ${failedWith.join(" ")}` };
}

/** A test that used to pass and does not fail now. Null if it still passes, or lies outside the selection. */
export function lossOf(test: string, inSuite: boolean, runs: Runs): Judged | null {
  const { first, suite, args } = runs;
  const [result] = suite.of(test);
  if (result && result.status !== "skipped") return null;
  const standing = result ? skipped(test, result) : absent(test, [suite], runs);
  // Asked for single tests, pytest collects none of the others in their files.
  const sawWholeFile = !args.some((arg) => arg.includes("::") || /^--(?:lf|last-failed)$/.test(arg));
  const isGone = runs.textOf(parseNodeId(test).file) === null ||
    [first, ...sawWholeFile ? [suite] : []].some((each) => each.collectedFileOf(test) && !each.outcome.found.has(test));
  // One that passed only in a selection may lie in a folder that the suite never enters.
  const isLeftOut = runs.asksFor(test) && (inSuite || suite.collectedFolderOf(test));
  if (!isGone && !isLeftOut && standing.state !== "skipped") return null;
  const lost = isGone && standing.state === "not_run" ? absent(test, [first, suite], runs) : standing;
  return { ...lost, detail: `It used to pass. ${lost.detail}` };
}
