// Runs a script in a thread of its own, so that work which never ends can be named and stopped.
import { writeSync } from "node:fs";
import process from "node:process";
import { isMainThread, Worker, workerData } from "node:worker_threads";

const LONGEST_NOTE = 1 << 18;
/** The shared memory holds the number of the step, the length of its note, and the note. */
const HEADER_BYTES = 8;

export function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** A thread's `console.log` may be lost when the thread is stopped. */
export function print(line: string): void {
  writeSync(1, `${line}\n`);
}

export interface Watched<Job> {
  job: Job;
  /** Starts a step. */
  announce(note: string): void;
}

/** In the thread: what `watch` was given. Elsewhere undefined. */
export function watchedJob<Job>(): Watched<Job> | undefined {
  if (isMainThread) return undefined;
  const { job, memory } = workerData as { job: Job; memory: SharedArrayBuffer };
  const [header, note] = [new Int32Array(memory, 0, 2), new Uint8Array(memory, HEADER_BYTES)];
  const encoder = new TextEncoder();
  return {
    job,
    announce(text) {
      const bytes = encoder.encode(text).subarray(0, LONGEST_NOTE);
      note.set(bytes);
      header[1] = bytes.length;
      Atomics.add(header, 0, 1);
    },
  };
}

/**
 * Gives the first message of the script, or the note of a step that took over `limitSeconds`. Processor time is what
 * counts, so that a busy machine raises no alarm.
 */
export function watch<Result>(script: URL, job: unknown, limitSeconds: number): Promise<Result | { stuckOn: string }> {
  const memory = new SharedArrayBuffer(HEADER_BYTES + LONGEST_NOTE);
  const header = new Int32Array(memory, 0, 2);
  const worker = new Worker(script, { workerData: { job, memory } });
  let [step, since] = [0, cpuSeconds()];
  let timer: ReturnType<typeof setInterval>;
  return new Promise<Result | { stuckOn: string }>((resolve, reject) => {
    worker.once("message", resolve).once("error", reject);
    timer = setInterval(() => {
      if (step === 0 || header[0] !== step) [step, since] = [Atomics.load(header, 0), cpuSeconds()];
      if (cpuSeconds() - since < limitSeconds) return;
      resolve({ stuckOn: new TextDecoder().decode(new Uint8Array(memory, HEADER_BYTES, header[1]).slice()) });
    }, 200);
  }).finally(() => {
    clearInterval(timer);
    worker.terminate();
  });
}
