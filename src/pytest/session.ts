// The state of a pytest session, built up from the plugin's events.
import path from "node:path";
import { TestCollector } from "../formats/collect.ts";
import { parseNodeId } from "../model/node-id.ts";
import type { Progress } from "../model/progress.ts";
import { isFailing } from "../model/run.ts";
import { relativeTo } from "../system/files.ts";
import type { PluginEvent, ReportEvent } from "./events.ts";
import { resultOf } from "./test-result.ts";

export class Session {
  readonly collector = new TestCollector({ copy: false });
  /** The reports so far of each test that has begun and not ended. */
  readonly running = new Map<string, ReportEvent[]>();
  /** Tests whose xdist worker crashed under them. */
  readonly crashed: string[] = [];
  /** As absolute paths, the modules that are or may be the project's own. */
  readonly imported = new Set<string>();
  collected: string[] = [];
  deselected: string[] = [];
  /** The module that is being imported, until collection ends. */
  collecting: string | null = null;
  /** The folder into which packages are installed. */
  packages: string | undefined;
  stoppedBy: string | null = null;
  /** A wrapper may start pytest more than once. */
  starts = 0;
  ends = 0;
  #rootdir: string;
  #failed = 0;
  #uncollected = new Set<string>();

  constructor(readonly root: string) {
    this.#rootdir = root;
  }

  get progress(): Progress {
    const current = [...this.running.keys()].at(-1);
    if (this.collected.length === 0) return { message: `Collecting ${this.collecting ?? "tests"}` };
    const message = `${this.#failed} failing so far${current ? `, now in ${current}` : ""}`;
    return { message, done: this.collector.tests.length, total: this.collected.length };
  }

  take(event: PluginEvent): void {
    switch (event.event) {
      case "start":
        this.starts++;
        this.#rootdir = event.rootdir;
        this.packages = event.packages;
        return;
      case "collecting":
        this.collecting = this.#runnable(event.id);
        return;
      case "collected":
        this.collecting = null;
        this.collected = this.collected.concat(event.ids.map((id) => this.#runnable(id)));
        return;
      case "deselected":
        this.deselected = this.deselected.concat(event.ids.map((id) => this.#runnable(id)));
        return;
      case "begin":
        return this.#begin(this.#runnable(event.id));
      case "report":
        return this.#report({ ...event, id: this.#runnable(event.id) });
      case "imported":
        return event.files.forEach((file) => this.imported.add(file));
      case "end":
        this.ends++;
        if (event.stopped_by) this.stoppedBy = String(event.stopped_by);
    }
  }

  /** Ids are relative to pytest's rootdir, which an option can move away from the folder in which it is started. */
  #runnable(id: string): string {
    if (this.#rootdir === this.root) return id;
    const { file } = parseNodeId(id);
    return relativeTo(this.root, path.resolve(this.#rootdir, file)) + id.slice(file.length);
  }

  #begin(id: string): void {
    if (!this.running.has(id)) this.running.set(id, []);
  }

  #report(report: ReportEvent): void {
    const { id, when, outcome } = report;
    if (when === "collect") {
      // Every xdist worker reports it, and so does --doctest-modules.
      if (!this.#uncollected.has(id)) this.#finish(id, [report]);
      this.#uncollected.add(id);
      return;
    }
    this.#begin(id);
    const reports = this.running.get(id) ?? [];
    // The teardown of an attempt that is to be repeated ends nothing.
    const isRepeated = outcome === "rerun" || (when === "teardown" && reports.at(-1)?.outcome === "rerun");
    reports.push(report);
    if (when === "???") this.crashed.push(id);
    if (!isRepeated && (when === "teardown" || when === "???")) this.#finish(id, reports);
  }

  #finish(id: string, reports: ReportEvent[]): void {
    const result = resultOf(reports, this.root);
    if (result) this.collector.add(result);
    if (result && isFailing(result)) this.#failed++;
    this.running.delete(id);
  }
}
