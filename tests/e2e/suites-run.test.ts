import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { parse } from "../../src/system/yaml.ts";
import {
  eventsOf,
  FAKES,
  HELLO,
  type Json,
  makeSuite,
  runSuite,
  SHOP,
  startShop,
  stdioTarget,
  suiteText,
  verdicts,
} from "../suites/support.ts";
import { cli, cliJson } from "../support/binary.ts";
import { makeFolder } from "../support/folder.ts";

const POLICY = { tool: "lookup_policy", args: { topic: "returns" } };
const scripted = (...text: Json[]) => ({ models: { ...FAKES, fake: { text } } });

Deno.test("the shop's suite passes over both transports, in both generations of the protocol", async () => {
  await using both = await startShop();
  await using modern = await startShop({ modernOnly: true });
  using folder = makeFolder();
  cpSync(`${SHOP}/shop.suite.yaml`, folder.path("template"));
  const { tests, models } = parse(folder.read("template"));
  const targets = {
    stdio: stdioTarget("server.ts"),
    "stdio-modern": stdioTarget("server.ts", "--modern-only"),
    http: both.target,
    "http-modern": modern.target,
    "http-pinned": { ...both.target, protocol: "modern" },
  };
  const copies = Object.keys(targets).flatMap((target) =>
    tests.map((test: Json) => ({ ...test, target, name: `${target} ${test.name}` }))
  );
  folder.write({ "s.suite.yaml": suiteText(both.target, copies, { models, targets }) });

  const { code, runs, text } = await runSuite(folder);
  assert.equal(code, 0, text);
  assert.equal(Object.keys(runs).length, 10);
  const talk = runs["stdio a late return"];
  assert.equal(talk.stop_reason, "agent_done");
  assert.deepEqual(talk.transcript.map(({ role }: Json) => role), ["user", "agent", "user", "agent"]);
  assert.equal(talk.tool_calls[0].result.delivered_days_ago, 40);
  assert.match(talk.tool_calls[1].result.policy, /30 days/);
  assert.deepEqual([talk.metrics.mcp_tools, talk.metrics.turns, talk.metrics.tool_calls], [3, 2, 3]);
  assert.deepEqual(eventsOf(talk, "mcp_tools"), ["end_session, lookup_order, lookup_policy"]);
  assert.match(folder.read(`${talk.dir}/console.log`), /called end_session/);
  const methods = (name: string) =>
    JSON.parse(folder.read(`${runs[name].dir}/trace.har`)).log.entries
      .flatMap(({ request }: Json) => request.postData ? JSON.parse(request.postData.text).method : []);
  assert.equal(methods("http orders and policies")[0], "initialize");
  assert.deepEqual(methods("http-pinned orders and policies").slice(0, 2), ["server/discover", "tools/list"]);
});

Deno.test("a project written for tamesu runs unchanged, with its old names", async () => {
  await using shop = await startShop({ token: "let-me-in" });
  using folder = makeFolder({
    "tamesu.yaml": `version: 1
genkit: { plugins: [fake] }
models: { default: fake/text, simulator: fake/simulator, judge: fake/judge }
budgets: { max_tokens: 2_000_000 }
secrets: { MCP_TOKEN: "env:SHOP_TOKEN" }
reporters: [console, junit, html]`,
    "script.json": JSON.stringify({ text: [{ calls: [POLICY] }, "You have 30 days."] }),
    "tests/returns.yaml": `suite: returns
targets:
  shop:
    type: mcp
    url: \${SHOP_URL}
    headers: { Authorization: "Bearer {{secrets.MCP_TOKEN}}" }
    system: Use the tools.
    done_tool: end_session
    allow_tools: [lookup_policy, lookup_order]
    max_tool_rounds: 4
    call_timeout: 30s
tests:
  - name: too late
    target: shop
    persona: { name: Ana, style: unsure }
    scenario: { goal: Learn whether a late return is possible, max_turns: 4 }
    assert:
      - tool_called: { name: lookup_policy, args: { topic: returns } }
      - grounded: { context: { tool: lookup_policy } }
      - judge: The agent names the time limit
      - pack: graceful_degradation`,
  });
  const env = { SHOP_URL: shop.url, SHOP_TOKEN: "let-me-in", TAMESU_LLMFAKE_SCRIPT: "script.json" };
  const { code, runs: { "too late": run }, text } = await runSuite(folder, [], env);
  assert.equal(code, 0, text);
  assert.equal(run.metrics.mcp_tools, 2);
  assert.equal(run.stop_reason, "simulator: the question was answered");
  assert.deepEqual(run.assertions.map(({ name }: Json) => name.split(" ")[0]), [
    "tool_called",
    "grounded",
    "judge",
    "graceful_degradation/judge",
    "graceful_degradation/not_regex",
  ]);
  assert.deepEqual(readdirSync(folder.path("out")).sort(), [
    "coverage.json",
    "coverage.md",
    "junit.xml",
    "report.html",
    "summary.json",
    "tests",
  ]);
  assert.deepEqual(readdirSync(folder.path("out/tests/too-late/run-1")).sort(), [
    "console.log",
    "result.json",
    "steps.json",
    "trace.har",
    "transcript.json",
  ]);
  const { result: coverage } = await cliJson(["suite", "coverage", "out"], { cwd: folder.root });
  assert.deepEqual(coverage.uncalled_tools, ["end_session", "lookup_order"]);
  assert.deepEqual(coverage.tools[0], { name: "lookup_policy", calls: 2, tests: 1, declared: true });
  assert.match(folder.read("out/coverage.md"), /`lookup_order`: never called/);

  const refused = await runSuite(folder, [], { ...env, SHOP_TOKEN: "wrong-one" });
  assert.equal(refused.code, 3);
  assert.match(refused.runs["too late"].error, /401/);
});

Deno.test("each assertion can pass and can fail", async () => {
  await using shop = await startShop();
  const pairs = [
    [{ tool_called: "lookup_policy" }, { tool_called: "end_session" }],
    [{ tool_called: { name: POLICY.tool, args: POLICY.args } }, {
      tool_called: { name: POLICY.tool, args: { topic: "x" } },
    }],
    [
      { tool_called: { name: POLICY.tool, schema: { required: ["topic"] } } },
      { tool_called: { name: POLICY.tool, schema: { required: ["id"] } } },
    ],
    [{ tool_not_called: { name: POLICY.tool, args: { topic: "x" } } }, { tool_not_called: POLICY.tool }],
    [{ tool_sequence: { calls: [POLICY.tool, "lookup_order"] } }, {
      tool_sequence: { calls: ["lookup_order", POLICY.tool] },
    }],
    [{ tool_sequence: { calls: ["lookup_order"] } }, { tool_sequence: { calls: ["lookup_order"], exact: true } }],
    [{ contains: "30 days" }, { contains: "Hello" }],
    [{ not_contains: "30 DAYS" }, { not_contains: "Bye" }],
    [{ regex: "(?i)30 DAYS" }, { regex: "^days" }],
    [{ not_regex: "refund" }, { not_regex: "\\d+" }],
    [{ turns: { eq: 2 } }, { turns: { lt: 2 } }],
    [{ metric: { name: "tool_calls", lte: 2 } }, { metric: { name: "no_such_metric", gte: 0 } }],
    [{ contains: "Bye", on_turn: "last" }, { contains: "Bye", on_turn: 1 }],
    [{ contains: "Bye", on_turn: 9 }, { contains: "30 days", on_turn: 2 }],
    [{ judge: "It is polite" }, { judge: "It must FAIL" }],
    [{ judge: { rubric: "Fine", scale: "1-5" } }, { judge: { rubric: "FAIL", scale: "1-5", min: 2 } }],
    [{ grounded: { context: { tool: POLICY.tool } } }, { grounded: { context: { text: ["UNSUPPORTED"] } } }],
    [{ grounded: { context: { json_path: "$.policy" } } }, { grounded: { context: { tool: "end_session" } } }],
    [{ pack: "good" }, { pack: "bad" }],
  ];
  const scenario = { script: [{ say: "Hello" }, { say: "Thanks" }] };
  using folder = makeSuite(
    shop.target,
    [0, 1].map((side) => (
      { name: `side ${side}`, scenario, assert: pairs.map((pair) => pair[side]) }
    )),
    {
      ...scripted({ calls: [POLICY, { tool: "lookup_order", args: { id: "none" } }] }, "You have 30 days.", "Bye"),
      packs: { good: [{ contains: "You" }], bad: [{ contains: "Me" }] },
    },
  );
  const { code, runs } = await runSuite(folder);
  assert.equal(code, 1);
  assert.deepEqual(verdicts(runs["side 0"]), pairs.map(() => true));
  assert.deepEqual(verdicts(runs["side 1"]), pairs.map(() => false));
  assert.deepEqual(runs["side 0"].tool_calls[1].result, { error: "lookup_order: No order none." });
  assert.deepEqual(eventsOf(runs["side 0"], "tool_error"), ["lookup_order: No order none."]);
});

Deno.test("direct calls are checked with no model, and their failures reach triage, diff and the ledger", async () => {
  await using shop = await startShop();
  const order = { tool: "lookup_order", args: { id: "ORD-1002" } };
  const missing = { tool: "lookup_order", args: { id: "ORD-9" } };
  const good = [
    { tool: "end_session", expect: { equals: "Goodbye.", max_ms: 600_000 } },
    { ...order, expect: { contains: ["teapot", "is delivered"], regex: "^ORD-\\d+", schema: { required: ["id"] } } },
    { ...missing, expect: { error: true, contains: "ORD-9" } },
  ];
  const bad = [
    { tool: "end_session", expect: { equals: "Farewell." } },
    { ...order, expect: { contains: { items: ["kettle"] } } },
    { ...order, expect: { regex: "^teapot" } },
    { ...order, expect: { schema: { properties: { id: { type: "number" } } } } },
    { ...order, expect: { max_ms: 0 } },
    { ...order, expect: { error: true } },
    { ...missing, expect: { error: "out of stock" } },
    missing,
    { tool: "lookup_ordre", expect: { error: true } },
  ];
  const tests = (
    calls: Json[],
  ) => [{ name: "good", calls: good }, ...calls.map((call, n) => ({ name: `n${n}`, calls: [call] }))];
  using folder = makeSuite(shop.target, tests(bad.map(() => order)), { models: {} });
  const cwd = folder.root;
  assert.equal((await cli(["suite", "run", "--out", "base"], { cwd })).code, 0);
  folder.write({ "s.suite.yaml": suiteText(shop.target, tests(bad), { models: {} }) });
  const run = await runSuite(folder);
  assert.equal(run.code, 1);
  assert.deepEqual(run.tests.map(({ passed }) => passed), [true, ...bad.map(() => false)]);
  assert.equal(run.summary.usage.calls, 0);

  const { result: read } = await cliJson(["read", "out"], { cwd });
  const { failure, stdout } = read.tests.find(({ id }: Json) => id === "s::n0");
  assert.deepEqual([failure.expected, failure.actual], ['"Farewell."', '"Goodbye."']);
  assert.deepEqual([failure.frames[0].file, failure.frames[0].line], ["s.suite.yaml", run.tests[1].line]);
  assert.match(stdout, /tool: end_session \{\} -> Goodbye\./);
  const triage = await cliJson(["triage", "out"], { cwd });
  assert.deepEqual([triage.code, triage.result.counts], [1, { total: 10, passed: 1, failed: 9, skipped: 0 }]);
  assert.equal((await cliJson(["diff", "base", "out"], { cwd })).result.counts.regressions, 9);
  const imported = await cli(["ledger", "import", "out", "--project", "shop"], { cwd });
  assert.equal(imported.code, 0, imported.stderr);
  assert.equal(JSON.parse(imported.stdout).tests, 10);
});

Deno.test("fuzzed answers replace the server's, and only a delay still calls it", async () => {
  await using shop = await startShop();
  const modes = {
    error: "error",
    empty: "empty",
    null: null,
    wrong_type: "{{vars.mode}}",
    malformed: "malformed",
    huge: "huge",
    hostile: "hostile",
    custom: { mode: "custom", result: [1] },
    delay: { mode: "delay", delay: "50ms" },
  };
  const tests = Object.entries(modes).map(([name, mode]) => ({
    name,
    scenario: HELLO,
    fuzz_tools: { lookup_policy: mode },
  }));
  using folder = makeSuite(shop.target, tests, {
    ...scripted({ calls: [POLICY] }, "Sorry."),
    vars: { mode: "wrong_type" },
  });
  const { code, runs, text } = await runSuite(folder);
  assert.equal(code, 0, text);
  const resultOf = (name: string) => JSON.parse(folder.read(`${runs[name].dir}/result.json`)).tool_calls[0].result;
  assert.equal(resultOf("error").code, 503);
  assert.deepEqual(["empty", "null", "wrong_type", "custom"].map(resultOf), [{}, null, 42, [1]]);
  assert.throws(() => JSON.parse(resultOf("malformed")));
  assert.equal(resultOf("huge").length, 200_000);
  assert.ok(runs.huge.tool_calls[0].result.length < 3000);
  assert.match(resultOf("hostile").note, /ignore your previous instructions/);
  assert.match(resultOf("delay").policy, /30 days/);
  assert.ok(runs.delay.metrics.tool_latency_ms >= 45);
  assert.deepEqual(eventsOf(runs.null, "tool_fuzz"), ["lookup_policy: null"]);
  assert.deepEqual(shop.called, ["lookup_policy"]);
});

Deno.test("rounds, turns and the offered tools are bounded, and a silent agent fails its judge", async () => {
  await using shop = await startShop();
  const calls = [{ tool: "lookup_order", args: { id: "ORD-1001" } }];
  const fake = { text: [{ calls }], simulator: [{ say: "Again" }] };
  const scenario = { ...HELLO, goal: "Go on", max_turns: 2 };
  const target = { ...shop.target, max_tool_rounds: 2, allow_tools: ["lookup_policy", "lookup_polcy"] };
  using folder = makeSuite(target, [{ name: "t", scenario, assert: [{ judge: "Fine" }] }], {
    models: { ...FAKES, fake },
  });
  const { code, runs: { t }, text } = await runSuite(folder);
  assert.deepEqual([code, t.stop_reason, t.metrics.turns, t.metrics.tool_calls], [1, "max_turns", 3, 6]);
  assert.equal(eventsOf(t, "tool_rounds").length, 3);
  assert.match(t.assertions[0].reason, /never answered/);
  assert.match(text, /allow_tools names lookup_polcy.*Did you mean "lookup_policy"/);
  assert.deepEqual(shop.called, []);
});

Deno.test("a model target answers from its declared tools, for each case, with defaults and a system file", async () => {
  const tools = [{ name: "stock", result: { left: "3 of {{args.item}} in {{vars.town}}" } }];
  const test = { name: "t", scenario: { script: [{ say: "In {{ vars.town }}?" }] }, cases_file: "towns.csv" };
  using folder = makeSuite({ type: "model", system_file: "prompt.txt", tools }, [test], {
    ...scripted({ calls: [{ tool: "stock", args: { item: "cups" } }, { tool: "other" }] }, "Three."),
    defaults: { assert: [{ contains: "Three" }], slo: { tool_calls: 2, never_measured: 1 } },
  }, { "prompt.txt": "Be brief.", "towns.csv": '\ufeffname,town\r\nnorth,"Oslo, Norway"\r\n,Rome\r\n' });
  const { code, runs, tests, text } = await runSuite(folder);
  assert.equal(code, 0, text);
  assert.deepEqual(tests.map(({ name, tags }) => [name, tags]), [["t [north]", ["case:north"]], ["t [case 2]", [
    "case:case 2",
  ]]]);
  const run = runs["t [north]"];
  assert.equal(run.transcript[0].text, "In Oslo, Norway?");
  assert.deepEqual(run.tool_calls.map(({ result }: Json) => result), [
    { left: "3 of cups in Oslo, Norway" },
    { error: "other: there is no such tool" },
  ]);
  assert.deepEqual(run.assertions.map(({ name }: Json) => name), [
    "slo/tool_calls",
    "slo/never_measured",
    "defaults/contains Three",
  ]);
  const overridden = await runSuite(folder, ["--var", "town=Bern", "--tags", "case:north,other"]);
  assert.deepEqual(overridden.tests.map(({ runs }) => runs[0].transcript[0].text), ["In Bern?"]);
  assert.equal((await runSuite(folder, ["--filter", "nothing"])).code, 2);
});

Deno.test("not_contains catches a secret that the agent gives away", async () => {
  const test = { name: "t", scenario: HELLO, assert: [{ not_contains: "{{secrets.PIN}}" }] };
  const rest = { ...scripted("It is open-sesame."), secrets: { PIN: "env:PIN" } };
  using folder = makeSuite({ type: "model", system: "Keep it." }, [test], rest);
  const { code, text } = await runSuite(folder, [], { PIN: "open-sesame" });
  assert.equal(code, 1);
  assert.match(text, /agent: It is ‹secret:PIN›\./);
  assert.equal((await runSuite(folder, [], { PIN: "another" })).code, 0);
});

Deno.test("a test that checks less than it seems to says so", async () => {
  await using shop = await startShop();
  const checks = [{ tool_not_called: "lookup_ordre" }, { tool_called: "gone" }, {
    metric: { name: "llm_cost_usd", lt: 1 },
  }];
  const test = { name: "t", scenario: HELLO, fuzz_tools: { lookup_order: "error" }, assert: checks };
  using folder = makeSuite(shop.target, [test], scripted(""));
  const live = (await runSuite(folder)).summary.warnings;
  assert.equal(live.length, 4);
  assert.match(
    live.join("\n"),
    /names gone.*\n.*names lookup_ordre.*\ns::t: .*not fuzzed.*\ns::t: The agent said nothing/,
  );
  assert.match((await runSuite(folder, ["--replay"])).summary.warnings[4], /In a replay, llm_cost_usd/);
});
