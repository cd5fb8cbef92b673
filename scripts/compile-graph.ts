// Takes `deno compile` through its module graph without the runtime download. The file that it writes cannot run.
import process from "node:process";
import { withTemporaryFolder } from "../src/system/files.ts";
import { DENO_COMPILE } from "./compilers.ts";
import { DENO, mustRun } from "./shell.ts";

await withTemporaryFolder((folder) => {
  const env = { ...process.env, DENORT_BIN: DENO };
  mustRun(DENO, [...DENO_COMPILE, "--quiet", "-o", `${folder}/graph`, "main.ts"], { env });
  return Promise.resolve();
});
console.error("deno compile accepts the module graph.");
