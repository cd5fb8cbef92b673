// Work that may outlast one call. A repeated call joins it, and its result is handed over once.
import type { Progress } from "../model/progress.ts";
import { cancelled } from "../model/errors.ts";

type Listener = (update: Progress) => void;

export interface JobRequest {
  /** Equal for calls that ask for the same thing. */
  call: string;
  /** The present state of what the work depends on. */
  stamp(atRest: boolean): Promise<string>;
  start(signal: AbortSignal, progress: Listener): Promise<unknown>;
  seconds: number;
  signal: AbortSignal;
  progress: Listener;
}

interface Job {
  stamp: string;
  /** Set if the work ended while no call was waiting. */
  stampAtEnd?: Promise<string>;
  startedAt: number;
  controller: AbortController;
  result: Promise<unknown>;
  latest?: Progress;
  /** One for each call that is waiting now. */
  listeners: Set<Listener>;
}

/** A result that nobody comes back for is forgotten after this long. */
const UNCLAIMED_MS = 60 * 60 * 1000;
const STILL_RUNNING = Symbol("still running");

export class Jobs {
  readonly #byCall = new Map<string, Job>();
  readonly #unfinished = new Set<Job>();

  async waitFor(request: JobRequest): Promise<unknown> {
    const stamp = await request.stamp(false);
    await this.#dropIfOutdated(request);
    if (request.signal.aborted) throw cancelled();
    const job = this.#join(request, stamp);
    job.listeners.add(request.progress);
    const waiting = new AbortController();
    let stillRunning = false;
    try {
      const outcome = await Promise.race([job.result, deadline(request, waiting.signal)]);
      stillRunning = outcome === STILL_RUNNING;
      return stillRunning ? runningAnswer(job) : outcome;
    } finally {
      waiting.abort();
      job.listeners.delete(request.progress);
      if (!stillRunning && job.listeners.size === 0) this.#drop(request.call, job);
    }
  }

  async cancelAll(): Promise<void> {
    const jobs = [...this.#unfinished];
    for (const job of jobs) job.controller.abort();
    await Promise.allSettled(jobs.map((job) => job.result));
  }

  async #dropIfOutdated({ call, stamp }: JobRequest): Promise<void> {
    const job = this.#byCall.get(call);
    if (job?.stampAtEnd && await job.stampAtEnd !== await stamp(true)) this.#drop(call, job);
  }

  #join(request: JobRequest, stamp: string): Job {
    const earlier = this.#byCall.get(request.call);
    if (earlier?.stamp === stamp) return earlier;
    // The earlier work is about code that has changed since.
    if (earlier?.listeners.size === 0) this.#drop(request.call, earlier);

    const controller = new AbortController();
    const listeners = new Set<Listener>();
    const report = (update: Progress): void => {
      job.latest = update;
      for (const listener of listeners) listener(update);
    };
    const result = Promise.resolve().then(() => request.start(controller.signal, report));
    const job: Job = { stamp, startedAt: Date.now(), controller, listeners, result };
    this.#byCall.set(request.call, job);
    this.#unfinished.add(job);
    result.catch(() => {}).then(() => {
      this.#unfinished.delete(job);
      if (listeners.size > 0 || controller.signal.aborted) return;
      job.stampAtEnd = request.stamp(true).catch(() => "unknown");
      const timer = setTimeout(() => this.#drop(request.call, job), UNCLAIMED_MS).unref();
      controller.signal.addEventListener("abort", () => clearTimeout(timer));
    });
    return job;
  }

  #drop(call: string, job: Job): void {
    job.controller.abort();
    if (this.#byCall.get(call) === job) this.#byCall.delete(call);
  }
}

function deadline({ seconds, signal }: JobRequest, done: AbortSignal): Promise<typeof STILL_RUNNING> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(STILL_RUNNING), seconds * 1000);
    signal.addEventListener("abort", () => reject(cancelled()), { signal: done });
    done.addEventListener("abort", () => clearTimeout(timer));
  });
}

function runningAnswer({ startedAt, latest }: Job): Record<string, unknown> {
  return {
    status: "running",
    elapsed_seconds: Math.round((Date.now() - startedAt) / 1000),
    // Nested, so that no `total` at the top can be taken for a count of results.
    progress: latest,
    next: "There is no result yet. Repeat the same call to keep waiting.",
  };
}
