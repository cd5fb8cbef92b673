// A server that we start. The SDK's own transport would leave the server's children running, and hide its noise.
import { type JSONRPCMessage, parseJSONRPCMessage, type Transport } from "@modelcontextprotocol/client";
import type { Buffer } from "node:buffer";
import type { ChildProcess } from "node:child_process";
import process from "node:process";
import { StringDecoder } from "node:string_decoder";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { descendantsOf, processTable } from "../../system/process-table.ts";
import { killTree, type SpawnOptions, spawnTree } from "../../system/process.ts";
import type { Invocation } from "./executable.ts";
import { FLOOD_BYTES, type Link, type Lose, type Observations } from "./link.ts";

const FLOOD_LINES = 100_000;
const NOISE_SAMPLES = 5;
/** How long a server may take to leave by itself, and its last words to arrive. */
const GRACE_MS = 500;

function messageIn(line: string): JSONRPCMessage | null {
  try {
    return line.startsWith("{") ? parseJSONRPCMessage(JSON.parse(line)) : null;
  } catch {
    return null;
  }
}

function readMessages(child: ChildProcess, seen: Observations, deliver: Transport["onmessage"], lose: Lose): void {
  const decoder = new StringDecoder("utf8");
  let unfinished = "";
  let unanswered = { bytes: 0, lines: 0 };
  child.stdout?.on("data", (chunk: Buffer) => {
    const lines = decoder.write(chunk).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    unanswered.bytes += chunk.length;
    unanswered.lines += lines.length;
    for (const line of lines.map((text) => text.trim()).filter(Boolean)) {
      const message = messageIn(line);
      if (!message && ++seen.noiseLines <= NOISE_SAMPLES) seen.noise.push(line);
      if (message && !("method" in message)) unanswered = { bytes: 0, lines: 0 };
      if (message) deliver?.(message);
    }
    if (unanswered.bytes <= FLOOD_BYTES && unanswered.lines <= FLOOD_LINES) return;
    const amount = unanswered.lines > FLOOD_LINES ? `${FLOOD_LINES} lines` : formatBytes(FLOOD_BYTES);
    lose(`flooded standard output: over ${amount} without an answer`);
    child.stdout?.destroy();
    killTree(child);
  });
  child.stdout?.on("close", () => {
    if (unfinished.trim() && ++seen.noiseLines <= NOISE_SAMPLES) seen.noise.push(unfinished.trim());
  });
}

function keepStderr(child: ChildProcess, seen: Observations): void {
  const decoder = new StringDecoder("utf8");
  child.stderr?.on("data", (chunk: Buffer) => {
    seen.stderr += decoder.write(chunk);
    // Twice what a log keeps, so that a secret which this cut splits is far outside the part that is written.
    if (seen.stderr.length > 4 * LIMITS.fieldChars) seen.stderr = seen.stderr.slice(-2 * LIMITS.fieldChars);
  });
}

function waitFor(event: Promise<void>): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const patience = new Promise<void>((resolve) => timer = setTimeout(resolve, GRACE_MS));
  return Promise.race([event, patience]).finally(() => clearTimeout(timer));
}

async function stop(child: ChildProcess, closed: Promise<void>): Promise<void> {
  // Listed first: once the server has left, a child in a session of its own can no longer be traced to it.
  const isAlive = child.pid !== undefined && child.exitCode === null && child.signalCode === null;
  const offspring = isAlive && process.platform !== "win32" ? descendantsOf(child.pid ?? 0, processTable()) : [];
  const exited = new Promise<void>((resolve) => isAlive ? child.once("exit", () => resolve()) : resolve());
  child.stdin?.end();
  await waitFor(exited);
  // On Windows this would end the server alone, after which its children could not be found.
  if (process.platform !== "win32" && child.kill("SIGTERM")) await waitFor(exited);
  killTree(child);
  for (const pid of offspring) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has already gone.
    }
  }
  await waitFor(closed);
  for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
}

export function stdioLink({ file, args }: Invocation, options: SpawnOptions, seen: Observations, lose: Lose): Link {
  const child = spawnTree(file, args, { ...options, tethered: true });
  const closed = new Promise<void>((resolve) => child.once("close", () => resolve()).once("error", () => resolve()));
  // The SDK knows a stdio transport by its `pid` and `stderr`.
  const transport: Transport & { pid?: number; stderr: null } = {
    pid: child.pid,
    stderr: null,
    start: () => Promise.resolve(),
    send: (message) => Promise.resolve(void child.stdin?.write(`${JSON.stringify(message)}\n`)),
    close: () => Promise.resolve(transport.onclose?.()),
  };
  readMessages(child, seen, (message) => transport.onmessage?.(message), lose);
  keepStderr(child, seen);
  child.once("error", (error) => lose(`could not be started: ${error.message}`));
  child.once("exit", async (code, signal) => {
    await waitFor(closed);
    lose(signal ? `was ended by ${signal}` : `exited with code ${code}`);
  });
  return { transport, close: () => stop(child, closed) };
}
