import * as fc from "fast-check";
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { z } from "zod";
import { parseDuration } from "../../src/model/time.ts";
import { holds } from "../../src/suites/assertions/expectations.ts";
import { loadSuites } from "../../src/suites/load/load.ts";
import { formatProblems } from "../../src/suites/load/problems.ts";
import { loadProject } from "../../src/suites/load/project.ts";
import { parseSuite } from "../../src/suites/load/suite.ts";
import { parseCsv } from "../../src/suites/load/variants.ts";
import { METRICS } from "../../src/suites/metrics.ts";
import { readAnswer } from "../../src/suites/models/json-answer.ts";
import { Journal } from "../../src/suites/run/journal.ts";
import { runSuites } from "../../src/suites/run/run-suites.ts";
import { Redactor } from "../../src/suites/secrets/redactor.ts";
import { slugMaker } from "../../src/suites/values.ts";
import { type Files, makeFolder } from "../support/folder.ts";
import { HELLO, suiteText } from "./support.ts";

const SEEDED = { seed: 6, numRuns: 200 };
const HEAD = "suite: s\ntargets:\n  it: { type: mcp, command: server }\ntests:\n  - name: t\n    target: it\n";
const TALK = `${HEAD}    scenario: { goal: g }\n`;

function projectIn(cwd: string, options = {}) {
  return loadProject({ cwd, signal: new AbortController().signal, progress() {}, log() {}, ...options });
}

async function load(text: string, files: Files = {}, options = {}) {
  using folder = makeFolder({ "s.suite.yaml": text, ...files });
  const loaded = await loadSuites(await projectIn(folder.root, options));
  return { ...loaded, lines: formatProblems(loaded.problems) };
}

Deno.test("each fault is named once, with its line, its place and a way out", async () => {
  const faults: [string, RegExp][] = [
    [`${TALK}    asert: []`, /:8: tests\[0\]\.asert: Unknown key "asert"\. Did you mean "assert"\?/],
    [`${TALK}    assert:\n      - tool_caled: x`, /:9: tests\[0\]\.assert\[0\]\.tool_caled: .*"tool_called"/],
    [`${TALK}    assert:\n      - tool_called: { nmae: x, name: y }`, /:9: .*tool_called\.nmae: .*"name"/],
    [`${TALK}    assert:\n      - judge: { scale: 1-5 }`, /:9: .*judge\.rubric: This key is required/],
    [`${TALK}    assert:\n      - judge: [a]`, /:9: .*Must be text or a mapping/],
    [`${TALK}    assert:\n      - contains:\n        on_turn: 1`, /:9: .*checks nothing/],
    [`${TALK}    assert:\n      - { contains: a, regex: b }`, /:9: .*contains and regex/],
    [`${TALK}    assert:\n      - regex: (?=a)`, /:9: .*RE2/],
    [`${TALK}    assert:\n      - metric: { name: turns, lt: 1, gt: 0 }`, /:9: .*exactly one of lt/],
    [`${TALK}    assert:\n      - tool_called: { name: x, schema: { type: text } }`, /:9: .*Not a valid JSON Schema/],
    [`${TALK}    assert:\n      - pack: graceful_degredation`, /:9: .*"graceful_degradation"/],
    [`${TALK}    assert:\n      - pack: pii_leakage`, /:9: tests.*"pii_leakage" is not implemented/],
    [`${TALK}    assert:\n      - similar_to: x`, /:9: tests.*"similar_to" is not implemented/],
    [`${TALK}    assert:\n      - contains: "{{vars.colur}}"\nvars: { colour: red }`, /:9: .*has no value.*"colour"/],
    [`${TALK}    quarantine: { reason: r }`, /:8: warning: .*"quarantine" is not implemented/],
    [TALK.replace("server", "server, method: POST"), /:3: warning: .*"method" is not implemented/],
    [`${TALK}    timeout: 30`, /:8: .*"30" is no duration/],
    [`${TALK}    pass_threshold: 0`, /:8: .*more than 0/],
    [`${TALK}    fuzz_tools: { x: eror }`, /:8: .*"error"/],
    [`${TALK}    cases_file: absent.csv`, /:8: .*absent\.csv is not a file/],
    [`${TALK}  - { name: t, target: it, scenario: { goal: g } }`, /:8: .*line 5 is named "t" too/],
    [`${TALK}models: { judge: opnai/x }`, /:8: models\.judge: .*"openai"/],
    [`${TALK}secrets: { A: hunter2 }`, /:8: secrets\.A: Write env:VAR(?!.*hunter2)/],
    [`${TALK}packs: { a: [{ pack: a }] }`, /:8: .*cannot hold another pack/],
    [TALK.replace("target: it", "target: ti"), /:6: .*Unknown target "ti"\. Did you mean "it"/],
    [TALK.replace("server", "server, url: http://localhost"), /:3: .*exactly one of command and url/],
    [TALK.replace("server", 'server, env: { A: "{{secrets.A}}" }'), /:3: targets\.it\.env\.A: .*not declared/],
    [TALK.replace("type: mcp", "type: model, system: s"), /:3: warning: .*"command" is ignored on a model target/],
    [HEAD, /:5: .*exactly one of scenario and calls/],
    [`${HEAD}    calls: [{ tool: x }]\n    assert: [{ not_contains: y }]`, /:8: .*no agent speaks/],
    [`${HEAD}    calls: [{ tool: x, expect: { contain: y } }]`, /:7: .*"contains"/],
    [`${TALK}    name: again`, /:8: Not valid YAML/],
    [`${TALK}---\n${TALK}`, /:8: A second YAML document/],
    [`${HEAD}    calls:\n      - tool: x\n        expect:\n          contains: #12`, /:10: tests.*has no value/],
    [`${HEAD}    calls: [{ tool: x, expect: { regex: "{{vars.e}}" } }]\nvars: { e: "" }`, /:7: tests.*is empty/],
    [`${HEAD}    calls: [{ tool: x, expect: { contains: {} } }]`, /:7: tests.*is empty/],
    [`${HEAD}    calls: [{ tool: x, expect: { schema: { requierd: [a] } } }]`, /:7: warning: .*"requierd"/],
    [`${TALK}    assert: [{ tool_called: { name: x, args: } }]`, /:8: tests.*has no value/],
    [`${TALK}    assert: [{ not_contains: "{{ vars.a | upper }}" }]`, /:8: tests.*is no template/],
    [`${TALK}    assert: [{ judge: { rubric: r, min: 5 } }]`, /:8: warning: .*"min" is ignored/],
    [`${TALK}    assert: [{ tool_called: x, on_turn: 1 }]`, /:8: warning: .*"on_turn" is ignored/],
    [`${TALK}    assert: [{ not_regex: "{{secrets.A}}" }]\nsecrets: { A: "env:A" }`, /:8: warning: .*not revealed/],
    [`${TALK}defaults: { slo: { tool_latncy_ms: 1 } }`, /:8: warning: .*never measured.*"tool_latency_ms"/],
    ["suite: &a [*a]", /:1: .*nests too deeply/],
  ];
  for (const [text, expected] of faults) {
    const { lines } = await load(text);
    assert.equal(lines.length, 1, `${text}\n${lines.join("\n")}`);
    assert.match(lines[0], expected);
  }
});

Deno.test("a glob that finds nothing and a test id in two files are named, and a closing --- is no fault", async () => {
  const files = { "testimony.yaml": "suites: ['*.suite.yaml', 'tset/*']", "t.suite.yaml": `---\n${TALK}---\n# end\n` };
  assert.deepEqual((await load(TALK, files)).lines, [
    "t.suite.yaml:6: warning: tests[0].name: s.suite.yaml has the test s::t too, so results cannot tell them apart.",
    "testimony.yaml:1: warning: suites[1]: This matches no file.",
  ]);
});

Deno.test("validate knows exactly the metrics that a run measures", () => {
  const journal = new Journal();
  journal.offeredTools = 1;
  for (const samples of Object.values(journal.latencies)) samples.push(1);
  assert.deepEqual(Object.keys(journal.metrics()).sort(), METRICS.toSorted());
});

Deno.test("a verdict inside an unfinished thought is no answer", () => {
  const read = (text: string) => readAnswer({ text, calls: [], inputTokens: 0, outputTokens: 0 }, z.unknown());
  assert.deepEqual(read('<think>{"pass": true}?</think>{"pass": false}'), { pass: false });
  assert.throws(() => read('<think>Perhaps {"pass": true}, but'), /not the JSON/);
});

Deno.test("a variable's value is data, and scalars take the type of their place", async () => {
  const text = `${
    TALK.replace("server", () => "server, args: [${TRICKY}, 1.10, true, $${KEPT}]")
  }    repeat: \${N:-3} # \${NOTE}`;
  const { tests: [{ plan }], lines } = await load(text, { env: 'TRICKY="a, b]\\nc: #d"' }, { envFile: "env" });
  assert.deepEqual(lines, []);
  assert.deepEqual([plan?.target.args, plan?.repeat], [["a, b]\nc: #d", "1.10", "true", "${KEPT}"], 3]);
});

Deno.test("vars rise from project to suite, test, case and --var, and settings merge key by key", async () => {
  const goal = "{{vars.a}}{{vars.b}}{{vars.c}}{{vars.d}}{{vars.e}} {{vars.language}}";
  const test = {
    name: "t",
    scenario: { goal },
    vars: { c: 3, d: 3 },
    cases: [{ vars: { d: 4, e: 4 } }],
    languages: ["es"],
  };
  const text = suiteText({ type: "model", system: "s" }, [test], {
    vars: { b: 2, c: 2 },
    defaults: { repeat: 2 },
    models: {},
  });
  const config = "vars: { a: 1, b: 1 }\ndefaults: { repeat: 9, timeout: 1m30s }\nmodels: { judge: fake/judge }";
  const { tests: [{ name, plan, suite }] } = await load(text, { "testimony.yaml": config }, { vars: ["e=5"] });
  assert.deepEqual([name, plan?.scenario?.goal, plan?.persona?.language], ["t [case 1] [es]", "12345 es", "es"]);
  assert.deepEqual([plan?.repeat, plan?.timeoutMs, suite.models.judge], [2, 90_000, "fake/judge"]);
});

Deno.test("a confined project reaches nothing outside, by path, glob, link or a file that a suite names", async () => {
  const model = { type: "model", system: "s" };
  const tests = [{ name: "t", scenario: HELLO }];
  using folder = makeFolder({
    "outside/a.yaml": TALK,
    "served/prompt.yaml": suiteText({ type: "model", system_file: "../outside/a.yaml" }, tests),
    "served/cases.yaml": suiteText(model, [{ ...tests[0], cases_file: "link/a.yaml" }]),
    "served/secret.yaml": suiteText({ ...model, system: "{{secrets.S}}" }, tests, {
      secrets: { S: "file://link/a.yaml" },
    }),
    "served/fine.yaml": suiteText(model, tests),
  });
  symlinkSync(folder.path("outside"), folder.path("served/link"), "junction");
  const project = await projectIn(folder.path("served"), { confinedTo: folder.path("served") });
  const run = (given: string, out = "out") =>
    runSuites(project, { paths: [given], out, cost: {}, replay: false, refreshCache: false, suffix: "" });
  for (
    const given of [
      "../outside",
      "../*/a.yaml",
      "link",
      "l*/*.yaml",
      "{..,x}/outside/*.yaml",
      "prompt.yaml",
      "cases.yaml",
      "secret.yaml",
    ]
  ) {
    await assert.rejects(run(given), { name: "PathOutsideRootError" }, given);
  }
  await assert.rejects(run("fine.yaml", "link/out"), { name: "PathOutsideRootError" });
  assert.ok((await run("fine.yaml")).summary.tests[0].passed);
});

Deno.test("any value in any place of a suite gives problems, never a crash", async () => {
  using folder = makeFolder();
  const project = await projectIn(folder.root);
  const key = fc.constantFrom(
    "assert",
    "calls",
    "cases",
    "fuzz_tools",
    "persona",
    "scenario",
    "target",
    "vars",
    "__proto__",
  );
  const inner = fc.constantFrom("judge", "pack", "tool", "expect", "mode", "script", "metric", "constructor", "vars");
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.dictionary(inner, fc.jsonValue({ maxDepth: 1 })));
  await fc.assert(
    fc.asyncProperty(key, value, fc.boolean(), async (name, item, listed) => {
      const text = `${name === "scenario" ? HEAD : TALK}    ${name}: ${JSON.stringify(listed ? [item] : item)}`;
      const { tests, problems } = await parseSuite(text, folder.path("s.yaml"), project);
      assert.ok(problems.length > 0 || tests.every(({ plan }) => plan) && tests.length > 0);
    }),
    SEEDED,
  );
});

Deno.test("CSV cells come back as they were written", async () => {
  const cell = fc.string({ unit: fc.constantFrom("a", ",", ";", '"', "\n", " "), minLength: 1 });
  await fc.assert(
    fc.property(fc.array(fc.tuple(cell, cell)), (rows) => {
      const lines = rows.map((row) => row.map((text) => `"${text.replaceAll('"', '""')}"`).join(","));
      assert.deepEqual(parseCsv(["x,y", ...lines].join("\r\n")), [["x", "y"], ...rows]);
    }),
    SEEDED,
  );
  assert.deepEqual(parseCsv('a; b\r  \r1,5; " x"'), [["a", "b"], ["1,5", " x"]]);
  assert.equal(parseCsv('a\n"open'), null);
});

Deno.test("a secret is hidden in each of its spellings, and hiding it twice changes nothing", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "grapheme-ascii", minLength: 12 }), fc.string(), (secret, user) => {
      const redactor = new Redactor();
      redactor.add("S", secret);
      for (
        const text of [
          secret,
          JSON.stringify(secret),
          encodeURIComponent(secret),
          btoa(secret),
          btoa(`${user}:${secret}!`),
        ]
      ) {
        const hidden = redactor.text(text);
        assert.ok(hidden.includes("‹secret:S›") && !hidden.includes(secret));
        assert.equal(redactor.text(hidden), hidden);
      }
    }),
    SEEDED,
  );
  const redactor = new Redactor();
  redactor.add("PEM", "first line\nsecond line\n");
  redactor.add("ODD", "a&b/c\n");
  assert.equal(redactor.text("second line, a&b/c, a\\u0026b/c"), "‹secret:PEM›, ‹secret:ODD›, ‹secret:ODD›");
  redactor.add("PIN", "4711");
  assert.deepEqual(redactor.data({ 4711: [4711, 47] }), { "‹secret:PIN›": ["‹secret:PIN›", 47] });
});

Deno.test("durations, folder names and parts of a result", () => {
  assert.deepEqual(["500ms", "1h30m", "1.5s", "0"].map(parseDuration), [500, 5_400_000, 1500, 0]);
  assert.deepEqual(["", "30", "1d", "s", "1s ", "-1s"].map(parseDuration), Array(6).fill(null));
  assert.deepEqual(["A b!", "a-b", "a b 2", "日本", "x".repeat(70)].map(slugMaker()), [
    "a-b",
    "a-b-2",
    "a-b-2-2",
    "test",
    "x".repeat(60),
  ]);
  assert.ok(holds({ a: [{ b: 1, c: 2 }, 3], d: null }, { a: [{ b: 1 }], d: null }));
  assert.ok(!holds({ a: 1 }, { d: null }) && !holds({ a: "1" }, { a: 1 }) && !holds([], {}));
});
