// TAP in a CI log, where each line has a label and several jobs may take turns.
import { makeRun, type Run } from "../../model/run.ts";
import type { LineFormat } from "../format.ts";
import { Channels, visible } from "../python/terminal/channels.ts";
import { labelEnds } from "./label.ts";
import { tap, TapReader } from "./tap.ts";

const HINT = /TAP version|1\.\.\d|ok \d|# Subtest|Bail out!|\.t \.\./;

function findAnchor(line: string): number {
  if (!HINT.test(line)) return -1;
  if (tap.claims(line)) return 0;
  return labelEnds(line).find((offset) => tap.claims(line.slice(offset).trimStart())) ?? -1;
}

class Job {
  readonly reader = new TapReader();
  busy = false;

  get inRun(): boolean {
    return this.reader.inRun;
  }

  push(line: string): void {
    this.busy ||= tap.claims(line.trimStart());
    this.reader.push(line);
  }
}

function runOf(jobs: Job[]): Run {
  const runs = jobs.filter(({ busy }) => busy).map(({ reader }) => reader.finish());
  const tests = runs.flatMap(({ tests }) => tests);
  // A reader has counted only the lines of its own job.
  for (const test of tests) test.report_line = undefined;
  if (runs.length === 1 && runs[0]) return runs[0];
  const warnings = runs.flatMap(({ warnings }) => warnings);
  return makeRun({ format: tap.name, complete: runs.every(({ complete }) => complete), warnings, tests });
}

export const labelledTap: LineFormat = {
  kind: "lines",
  name: tap.name,
  claims: (line) => findAnchor(visible(line)) >= 0,
  start() {
    const channels = new Channels(findAnchor, () => new Job());
    return { push: (line) => channels.push(line), finish: () => runOf(channels.finish()) };
  },
};
