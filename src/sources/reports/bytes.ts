import { Buffer } from "node:buffer";
import { open, readFile } from "node:fs/promises";

export type Bytes = AsyncIterable<Uint8Array>;

const CHUNK_BYTES = 256 * 1024;

/** Reads a file, or a pipe, whose size is then unknown. Stopping early closes it. */
export async function* fileBytes(file: string, size: number | undefined): AsyncGenerator<Uint8Array> {
  if (size !== undefined && size <= CHUNK_BYTES) return yield await readFile(file);
  const handle = await open(file);
  try {
    for (;;) {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, null);
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await handle.close();
  }
}

/** Shows each chunk to `inspect`, which may throw, before passing it on. */
export async function* watched(bytes: Bytes, inspect: (chunk: Uint8Array) => void): AsyncGenerator<Uint8Array> {
  for await (const chunk of bytes) {
    inspect(chunk);
    yield chunk;
  }
}

/** Gives `use` at least `count` opening bytes, where there are so many, and the whole stream. Then it closes it. */
export async function withOpening<T>(
  bytes: Bytes,
  count: number,
  use: (opening: Buffer, whole: Bytes) => Promise<T>,
): Promise<T> {
  const iterator = bytes[Symbol.asyncIterator]();
  const taken: Uint8Array[] = [];
  async function* whole(): AsyncGenerator<Uint8Array> {
    yield* taken;
    for (let next = await iterator.next(); !next.done; next = await iterator.next()) yield next.value;
  }
  try {
    let length = 0;
    while (length < count) {
      const next = await iterator.next();
      if (next.done) break;
      taken.push(next.value);
      length += next.value.length;
    }
    return await use(Buffer.concat(taken, Math.min(length, count)), whole());
  } finally {
    await iterator.return?.();
  }
}
