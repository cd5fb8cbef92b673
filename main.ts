import process from "node:process";
import { VERSION } from "./src/model/version.ts";

const args = process.argv.slice(2);
if (args.length === 1 && args[0] === "--version") {
  process.stdout.write(`${VERSION}\n`);
} else {
  const { runCommandLine } = await import("./src/cli/run.ts");
  // `process.exit` would cut off output that a pipe has not taken yet.
  process.exitCode = await runCommandLine(args);
}
