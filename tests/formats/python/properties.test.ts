import assert from "node:assert/strict";
import * as fc from "fast-check";
import { isExpected } from "../../../src/model/errors.ts";
import { verdictOf } from "../../../src/model/run.ts";
import { read, recording, RECORDINGS } from "./recordings.ts";

const LOGS = RECORDINGS.filter((file) => file.endsWith(".log"));
const NOT_GREEN = RECORDINGS.filter((file) => !file.startsWith("passing"));
const SETTINGS = { seed: 7, numRuns: Number(Deno.env.get("PROPERTY_RUNS") ?? 300) };

const time = (line: number) => `2026-03-09T14:${10 + line % 50}:11.${String(line * 7919).padStart(7, "0")}Z`;
const PREFIXES: Record<string, (line: number) => string> = {
  "GitHub Actions": (line) => `${time(line)} `,
  "gh run view": (line) => `test (3.12)\tRun tests\t${time(line)} `,
  "docker compose": () => "\x1b[36mtests-1  | \x1b[0m",
  "docker build": (line) => `#14 ${(line / 7).toFixed(3)} `,
  GitLab: (line) => `${time(line)} 01${line % 3 ? "O" : "E"} `,
  Jenkins: (line) => `[${time(line)}] `,
  "Jenkins clock": (line) => `14:${10 + line % 50}:07  `,
  Buildkite: (line) => `\x1b_bk;t=${1767000000000 + line}\x07`,
  kubectl: () => "[pod/tests-x7k2/app] ",
  "a quotation": () => "> ",
  "an indented block": () => "    ",
};
const NOISE = ["Collecting pytest", "[ 50%] Building C object", "==== install ====", "...", "____ summary ____", "ok"];

async function readOrRefuse(text: string) {
  try {
    return await read(text);
  } catch (error) {
    if (!isExpected(error)) throw error;
  }
}

Deno.test("no beginning of a run that failed is green", async () => {
  const cut = fc.tuple(fc.constantFrom(...NOT_GREEN), fc.nat(), fc.boolean());
  await fc.assert(
    fc.asyncProperty(cut, async ([file, place, atLineEnd]) => {
      const text = recording(file);
      const end = place % text.length;
      const run = await readOrRefuse(text.slice(0, atLineEnd ? text.indexOf("\n", end) + 1 : end));
      assert.notEqual(run && verdictOf(run), "PASSED");
    }),
    SETTINGS,
  );
});

Deno.test("no end of a failing log is green", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...LOGS.filter((file) => /^(?:main|unittest)/.test(file))),
      fc.nat(),
      async (file, place) => {
        const text = recording(file);
        const run = await readOrRefuse(text.slice(place % text.length));
        assert.notEqual(run && verdictOf(run), "PASSED");
      },
    ),
    SETTINGS,
  );
});

Deno.test("prefixes, colour, line ends and noise change nothing", async () => {
  const dress = fc.record({
    prefix: fc.constantFrom(...Object.keys(PREFIXES)),
    colour: fc.boolean(),
    crlf: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...LOGS), dress, async (file, { prefix, colour, crlf }) => {
      const lines = [...NOISE, "", ...recording(file).trimEnd().split("\n"), "", ...NOISE];
      const dressed = lines.map((line, index) => PREFIXES[prefix](index) + (colour ? `\x1b[31m${line}\x1b[0m` : line));
      const [plain, run] = [await read(lines.join("\n")), await read(dressed.join(crlf ? "\r\n" : "\n"))];
      assert.deepEqual(run, plain);
      const { counts, complete } = await read(recording(file));
      assert.deepEqual([run.counts, run.complete], [counts, complete]);
    }),
    { ...SETTINGS, numRuns: SETTINGS.numRuns / 2 },
  );
});

Deno.test("a damaged log is read or refused, and its counts add up", async () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(300)), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...RECORDINGS), edits, async (file, moves) => {
      const text = moves.reduce((text, [to, from, length]) => {
        const [at, source] = [to % text.length, from % text.length];
        return text.slice(0, at) + text.slice(source, source + length) + text.slice(at + from % 200);
      }, recording(file));
      const { total, passed, failed, skipped } = (await readOrRefuse(text))?.counts ??
        { total: 0, passed: 0, failed: 0, skipped: 0 };
      assert.ok(Math.min(passed, failed, skipped) >= 0 && total === passed + failed + skipped);
    }),
    SETTINGS,
  );
});
