// Writes the ledger that later versions must still read. Run it once for each schema version, and keep the old files.
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { MIGRATIONS } from "../../src/ledger/storage/schema.ts";
import { withTemporaryFolder } from "../../src/system/files.ts";
import { DENO, mustRun, ROOT } from "../shell.ts";

const file = path.join(ROOT, "fixtures", "recorded", "ledger", `version-${MIGRATIONS.length}.db`);
const SHARDS = [["1/2", "api", "<failure/>"], ["2/2", "web", ""], ["1/2", "api", ""]] as const;

function add(reports: string, id: string, day: number, ...flags: string[]): void {
  const labels = ["--id", id, "--project", "library", "--branch", "main", "--commit", `c${day}`];
  const at = ["--at", `2026-03-0${day}T09:00:00Z`];
  mustRun(DENO, ["run", "-A", "main.ts", "ledger", "import", reports, ...labels, ...at, "--db", file, ...flags]);
}

for (const day of [1, 2, 3, 4]) add(`fixtures/ledger/build-${day}`, `build-${day}`, day);
for (const [shard, module, body] of SHARDS) {
  await withTemporaryFolder((folder) => {
    mkdirSync(path.join(folder, module));
    const report = `<testsuite><testcase classname="Smoke" name="starts" time="1">${body}</testcase></testsuite>`;
    writeFileSync(path.join(folder, module, "TEST-smoke.xml"), report);
    return Promise.resolve(add(folder, "build-5", 5, "--variant", "arm", "--shard", shard));
  });
}
