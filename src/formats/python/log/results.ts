// One result for each test that a session names.
import type { TestResult } from "../../../model/run.ts";
import { Folder, type PhaseReport } from "../fold.ts";
import { endOfEntries, queuesBy, readBody } from "./entries.ts";
import type { FailureReport } from "./failures.ts";
import { imitatedBlocks } from "./imitation.ts";
import type { Layout } from "./layout.ts";
import { titleOf } from "./titles.ts";

const CALL_DURATION = /^(\d+\.\d+)s call +(.+)$/gm;

export function resultsOf(layout: Layout, failures: FailureReport[]): TestResult[] {
  const folder = new Folder();
  const isFailure = ({ outcome }: PhaseReport) => outcome === "failed" || outcome === "error";
  // A failure from the progress comes again with its details. Here it only keeps the test's place in the order.
  for (const report of layout.progress.named) {
    folder.add(isFailure(report) ? { ...report, outcome: "passed", phase: "setup" } : report);
  }
  for (const report of layout.summary) if (!isFailure(report) && report.outcome !== "rerun") folder.add(report);
  for (const report of failures) if (!report.untitled) folder.add(report);
  const tests = [...folder.results(), ...failures.filter(({ untitled }) => untitled).flatMap(alone)];
  addRetries(tests, layout);
  addDurations(tests, layout);
  addPassingOutput(tests, layout);
  return tests;
}

function alone(report: FailureReport): TestResult[] {
  const folder = new Folder();
  folder.add(report);
  // `Class.test[a.b]` is a title, whose last part is the name.
  return folder.results().map((test) => ({ ...test, name: test.id.replace(/^[\w.]*\.(?=\w+(?:\[|$))/, "") }));
}

function sectionText({ report }: Layout, title: RegExp): string {
  return report.findLast((block) => block.kind === "banner" && title.test(block.title))?.text ?? "";
}

function addRetries(tests: TestResult[], layout: Layout): void {
  const lines = sectionText(layout, /^rerun test summary info$/).split("\n");
  const reruns = Map.groupBy(lines, (line) => line.trimEnd());
  for (const test of tests) test.retries ||= reruns.get(`RERUN ${test.id}`)?.length ?? 0;
}

function addDurations(tests: TestResult[], layout: Layout): void {
  const lines = [...sectionText(layout, /^slowest .*durations$/).matchAll(CALL_DURATION)];
  const seconds = new Map(lines.map(([, time, id]) => [id, Number(time)]));
  for (const test of seconds.size > 0 ? tests : []) {
    const time = seconds.get(test.id);
    if (time) test.duration_ms = Math.round(time * 1000);
  }
}

/** `-rP` prints the output of passing tests under headings, which can be told apart only if their titles differ. */
function addPassingOutput(tests: TestResult[], { report }: Layout): void {
  const start = report.findIndex((block) => block.kind === "banner" && block.title === "PASSES");
  if (start < 0) return;
  const passed = queuesBy(tests.filter(({ status }) => status === "passed"), ({ id }) => titleOf(id));
  const blocks = report.slice(start, endOfEntries(report, start, imitatedBlocks(report, true)));
  const starts = [...blocks.keys()].filter((index) =>
    blocks[index]?.kind === "heading" && passed.has(blocks[index].title)
  );
  starts.forEach((index, place) => {
    const [test, namesake] = passed.get(blocks[index]?.title ?? "") ?? [];
    if (test && !namesake) Object.assign(test, readBody(blocks.slice(index, starts[place + 1])).output);
  });
}
