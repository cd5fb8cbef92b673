import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { execFileSync } from "node:child_process";
import { pythonOf } from "../../python-environments.ts";

export type Command = [program: string, ...args: string[]];

export interface Sample {
  ms: number;
  peakMb?: number;
}

export type Job = () => Sample | Promise<Sample>;

// Python's wait4 gives a child's peak memory, which no built-in of ours does.
const TIMER = `
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
print(os.waitstatus_to_exitcode(status), (time.perf_counter() - start) * 1000, peak)
`;

/** One whole process. An unexpected exit code ends the benchmark, so that no error is timed as if it were work. */
export function timeProcess(command: string[], cwd: string, exitCode = 0): Sample {
  const printed = execFileSync(pythonOf("peers"), ["-c", TIMER, ...command], { cwd, encoding: "utf8" });
  const [code, ms = NaN, peakMb] = printed.split(" ").map(Number);
  if (code !== exitCode) throw new Error(`${command.join(" ")} exited with ${code}, not ${exitCode}.`);
  return { ms, peakMb };
}

export type Call = (tool: string, args: Record<string, unknown>) => Promise<Record<string, unknown>>;

/** From spawning a server, through its tool list, to the end of `use`. */
export async function timeSession([command, ...args]: Command, use?: (call: Call) => Promise<void>): Promise<Sample> {
  const client = new Client({ name: "bench", version: "0" });
  const start = performance.now();
  await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
  try {
    await client.listTools();
    await use?.(async (name, toolArgs) => {
      // Not callTool, which would refuse the peer's answers for breaking its own output schema.
      const request = { method: "tools/call", params: { name, arguments: toolArgs } };
      const answer = await client.request(request, CallToolResultSchema, { timeout: 600_000 });
      if (answer.isError) throw new Error(`${name} failed: ${JSON.stringify(answer.content)}`);
      return answer.structuredContent as Record<string, unknown>;
    });
    return { ms: performance.now() - start };
  } finally {
    await client.close();
  }
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

/** The jobs take turns, so that a busy machine slows them alike. */
export async function medians(jobs: Job[], rounds: number): Promise<Sample[]> {
  const samples: Sample[][] = jobs.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, job] of jobs.entries()) samples[index]?.push(await job());
  }
  return samples.map((all) => ({
    ms: median(all.map(({ ms }) => ms)),
    peakMb: median(all.map(({ peakMb = NaN }) => peakMb)) || undefined,
  }));
}
