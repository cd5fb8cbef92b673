// Calls the server again and again, and fails if it holds on to anything. Compile first; it needs Linux.
//
//     soak.ts [--calls N] [--clients N] [--minutes N]
import process from "node:process";
import { parseArgs } from "node:util";
import { leaksIn, soakHttp, soakStdio } from "./soaking.ts";

const { values } = parseArgs({
  options: {
    calls: { type: "string", default: "10000" },
    clients: { type: "string", default: "50" },
    minutes: { type: "string", default: "15" },
  },
});
/** Between the second quarter of the calls and the last, comparing the least memory seen in each. */
const MOST_GROWTH = 1.2;

for (const [name, soak] of [["stdio", soakStdio], ["HTTP", soakHttp]] as const) {
  const signal = AbortSignal.timeout(Number(values.minutes) * 60_000);
  const outcome = await soak({ calls: Number(values.calls), clients: Number(values.clients), signal });
  const quarter = Math.ceil(outcome.mebibytes.length / 4);
  const floors = [0, 1, 2, 3].map((index) => Math.min(...outcome.mebibytes.slice(index * quarter).slice(0, quarter)));
  const leaks = leaksIn(outcome);
  if (!((floors[3] ?? NaN) <= MOST_GROWTH * (floors[1] ?? NaN))) leaks.push("memory grows");
  console.log(
    `${name}: ${values.calls} calls; least MiB by quarter ${floors.join(", ")}; most ${Math.max(...outcome.mebibytes)}`,
  );
  console.log(
    `  descriptors ${outcome.before.descriptors} then ${outcome.after.descriptors}; ${leaks.join("; ") || "no leak"}`,
  );
  if (leaks.length > 0) process.exitCode = 1;
}
