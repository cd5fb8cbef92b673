import path from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { compile } from "./compilers.ts";
import { binaryName } from "./platforms.ts";
import { ROOT } from "./shell.ts";

const { values } = parseArgs({ options: { with: { type: "string" } } });
const output = path.join("dist", binaryName(process.platform));
const compiler = await compile({ output: path.join(ROOT, output) }, values.with);
console.error(`Compiled ${output} with ${compiler}.`);
