import assert from "node:assert/strict";
import { Jobs } from "../../src/mcp/jobs.ts";
import { contextFor, type ServerOptions } from "../../src/mcp/options.ts";
import { projectStamp } from "../../src/operations/project-stamp.ts";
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

for (const input of [{ paths: ["../shop"] }, { path: "../shop/pytest.ini" }]) {
  Deno.test(`an edit outdates a waiting result for the project named by ${JSON.stringify(input)}`, async () => {
    using folder = makeFolder({ "server/pytest.ini": "", "shop/pytest.ini": "", "shop/cart.py": "1" });
    const context = contextFor({ cwd: folder.path("server") } as ServerOptions, new AbortController().signal);
    const stamp = () => projectStamp(input, context, true);
    const before = await stamp();
    assert.equal(await stamp(), before);
    folder.write({ "shop/cart.py": "22" });
    assert.notEqual(await stamp(), before);
  });
}
