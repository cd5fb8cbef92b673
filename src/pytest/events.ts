// What the plugin writes, and reading it while it is being written.
import { Buffer } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import type { Failure } from "../model/run.ts";

export interface ReportEvent {
  event: "report";
  id: string;
  /** xdist gives `???` for a worker that crashed. */
  when: "collect" | "setup" | "call" | "teardown" | "???";
  outcome: "passed" | "failed" | "skipped" | "rerun";
  seconds: number | null;
  xfail?: string;
  subtest?: string;
  worker?: string | null;
  line?: number;
  reason?: string;
  message?: string | null;
  text?: string;
  evidence?: Partial<Pick<Failure, "error_type" | "frames" | "actual" | "expected">> | null;
  sections?: [title: string, text: string][];
}

export type PluginEvent =
  | ReportEvent
  | { event: "start"; rootdir: string; packages: string }
  | { event: "collecting" | "begin"; id: string }
  | { event: "collected" | "deselected"; ids: string[] }
  | { event: "imported"; files: string[] }
  | { event: "end"; stopped_by: string | boolean | null };

const CHUNK_BYTES = 256 * 1024;

/** Follows a growing file of events. A last line that was cut off by a crash is never delivered. */
export class EventFollower implements Disposable {
  readonly #descriptor: number;
  readonly #chunk = Buffer.alloc(CHUNK_BYTES);
  #position = 0;
  #partial = "";
  damagedLines = 0;

  constructor(file: string, readonly deliver: (event: PluginEvent) => void) {
    this.#descriptor = openSync(file, "a+");
  }

  catchUp(): void {
    for (;;) {
      const length = readSync(this.#descriptor, this.#chunk, 0, CHUNK_BYTES, this.#position);
      if (length === 0) return;
      this.#position += length;
      // The plugin writes only ASCII, so a chunk cannot end inside a character.
      const lines = this.#chunk.toString("latin1", 0, length).split("\n");
      lines[0] = this.#partial + lines[0];
      this.#partial = lines.pop() ?? "";
      for (const line of lines) this.#take(line);
    }
  }

  #take(line: string): void {
    try {
      for (const event of JSON.parse(line)) this.deliver(event);
    } catch {
      this.damagedLines++;
    }
  }

  [Symbol.dispose](): void {
    closeSync(this.#descriptor);
  }
}
