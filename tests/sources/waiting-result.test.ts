import assert from "node:assert/strict";
import { Jobs } from "../../src/mcp/jobs.ts";
import { stampOfPath } from "../../src/sources/edit-stamp.ts";
import { makeFolder } from "../support/folder.ts";

for (const [edited, delivered] of [[false, "1"], [true, "22"]] as const) {
  Deno.test(`a result that waits to be fetched is ${edited ? "dropped after" : "kept without"} an edit`, async () => {
    using folder = makeFolder({ "pytest.ini": "", "data.json": "1" });
    const [gate, stamped] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    const jobs = new Jobs();
    let starts = 0;
    const call = (seconds: number) =>
      jobs.waitFor({
        call: "run",
        seconds,
        signal: new AbortController().signal,
        progress() {},
        stamp: (atRest) => stampOfPath(".", { cwd: folder.root }, atRest).finally(() => atRest && stamped.resolve()),
        async start() {
          folder.write({ "output.json": String(++starts) });
          await gate.promise;
          return folder.read("data.json");
        },
      });
    await call(0);
    gate.resolve();
    await stamped.promise;
    if (edited) folder.write({ "data.json": "22" });
    assert.deepEqual([await call(60), starts], [delivered, edited ? 2 : 1]);
  });
}
