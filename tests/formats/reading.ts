// Shared by the tests of the readers.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import path from "node:path";
import { ROOT } from "../../scripts/shell.ts";
import { readReport } from "../../src/formats/read.ts";
import type { Run } from "../../src/model/run.ts";

export async function* inChunks(content: string | Uint8Array, size = 1 << 16) {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

export function read(content: string | Uint8Array, chunkSize?: number) {
  return readReport(inChunks(content, chunkSize), { name: "report.out" });
}

export function recording(file: string) {
  return readFileSync(path.join(ROOT, "fixtures", "recorded", file), "utf8");
}

export function statuses(run: Run) {
  return Object.fromEntries(run.tests.map(({ id, status }) => [id, status]));
}

export function testCalled(run: Run, id: string) {
  const test = run.tests.find((test) => test.id === id);
  assert.ok(test, `no ${id} among ${run.tests.map(({ id }) => id).join(", ")}`);
  return test;
}

/** Every refusal names the file. */
export async function assertRefused(reading: Promise<unknown>, name: string, message: RegExp) {
  await assert.rejects(reading, { name, message });
  await assert.rejects(reading, { message: /^report\.out: / });
}
