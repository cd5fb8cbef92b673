import path from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { compile } from "./compilers.ts";
import { ROOT } from "./shell.ts";

const { values } = parseArgs({ options: { with: { type: "string" } } });
const output = path.join("dist", process.platform === "win32" ? "testimony.exe" : "testimony");
const compiler = compile({ output: path.join(ROOT, output) }, values.with);
console.error(`Compiled ${output} with ${compiler}.`);
