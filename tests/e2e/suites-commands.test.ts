// The suite commands other than run, and the same through the MCP server.
import { Ajv2020 } from "ajv/dist/2020.js";
import assert from "node:assert/strict";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { ROOT } from "../../scripts/shell.ts";
import { parse } from "../../src/system/yaml.ts";
import {
  completion,
  eventually,
  FAKES,
  HELLO,
  type Json,
  makeSuite,
  runSuite,
  SHOP,
  startMock,
  startShop,
} from "../suites/support.ts";
import { cli, cliJson } from "../support/binary.ts";
import { makeFolder } from "../support/folder.ts";
import { connect } from "../support/mcp.ts";

Deno.test("init's example validates and passes at once, and a second init overwrites nothing", async () => {
  using folder = makeFolder();
  const cwd = folder.path("new");
  assert.equal((await cli(["suite", "init", "new"], { cwd: folder.root })).code, 0);
  assert.equal(
    (await cli(["suite", "validate", "--strict"], { cwd })).stdout,
    "VALID: 1 suite, 2 tests, 0 errors, 0 warnings\n",
  );
  assert.equal((await cli(["suite", "doctor"], { cwd })).code, 0);
  const { code, stdout } = await cli(["suite", "run"], { cwd });
  const lines = stdout.trimEnd().split("\n");
  assert.deepEqual([code, lines[0]], [0, lines.at(-1)], stdout);
  assert.match(stdout, /^PASSED: 2 passed[^]*Results: \.testimony\/runs\/\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d\n/);

  folder.write({ "mine/testimony.yaml": "pytest: { timeout: 5 }\n" });
  const clash = await cli(["suite", "init", "mine"], { cwd: folder.root });
  assert.deepEqual([clash.code, existsSync(folder.path("mine/examples"))], [2, false]);
  assert.equal((await cli(["suite", "init", "mine", "--force"], { cwd: folder.root })).code, 0);
  assert.match(folder.read("mine/testimony.yaml"), /budgets/);
});

Deno.test("our own server passes a suite of ours", async () => {
  using folder = makeFolder();
  const { code, tests, text } = await runSuite(folder, [`${ROOT}/tests/suites/testimony.suite.yaml`]);
  assert.equal(code, 0, text);
  assert.ok(tests.length >= 4);
});

Deno.test("the published schemas accept our examples and refuse a misspelt key", async () => {
  const compiled = async (which: string) =>
    new Ajv2020({ allowUnionTypes: true }).compile((await cliJson(["suite", "schema", which])).result);
  const [suite, config] = await Promise.all(["suite", "config"].map(compiled));
  const example = parse(readFileSync(`${SHOP}/shop.suite.yaml`, "utf8"));
  assert.ok(suite(example), JSON.stringify(suite.errors));
  assert.ok(!suite({ ...example, tests: [{ name: "t", target: "shop", asert: [] }] }));
  assert.ok(config({ version: 1, pytest: { args: "-x" }, budgets: { max_cost_usd: 1 } }));
  assert.ok(!config({ budget: {} }));
});

Deno.test("validate, list, doctor and run agree on what is unset or not implemented", async () => {
  await using shop = await startShop();
  using folder = makeSuite(
    { type: "mcp", url: "${SHOP_URL}" },
    [
      { name: "direct", tags: ["smoke"], calls: [{ tool: "end_session" }] },
      { name: "page", target: "site", steps: ["click"] },
    ],
    { targets: { site: { type: "browser" } }, hooks: {} },
    { ".env": `SHOP_URL=${shop.url}` },
  );
  const suite = (...args: string[]) => cli(["suite", ...args], { cwd: folder.root });
  const validated = await suite("validate");
  assert.equal(validated.code, 2);
  assert.match(validated.stdout, /^s\.suite\.yaml:\d+: warning: hooks: "hooks" is not implemented/m);
  assert.match(validated.stdout, /^s\.suite\.yaml:\d+: warning: \$\{SHOP_URL\} is not set/m);
  assert.match(
    validated.stdout,
    /^s\.suite\.yaml:\d+: tests\[1\]\.target: The target type "browser" is not implemented/m,
  );
  const listed = JSON.parse((await suite("list", "--json", "--tags", "smoke")).stdout);
  assert.deepEqual(listed.map(({ line: _, ...test }: Json) => test), [
    { suite: "s", file: "s.suite.yaml", name: "direct", target: "it", type: "mcp", tags: ["smoke"] },
  ]);
  assert.match((await suite("run", "--target", "it")).stderr, /^error: [^]*SHOP_URL\} is not set/);
  assert.equal((await suite("run", "--env-file", ".env")).code, 2);
  const ran = await suite("run", "--env-file", ".env", "--target", "it");
  assert.equal(ran.code, 0, ran.stderr);
  assert.match(ran.stdout, /warning: .*"hooks" is not implemented/);
  assert.equal((await suite("coverage", ".")).code, 2);
  assert.match((await suite("validate", "absent/*.yaml")).stderr, /No suite file matches absent/);

  using keyless = makeSuite({ type: "mcp", command: "./gone" }, [{ name: "t", scenario: HELLO }], { models: {} });
  const doctor = await cli(["suite", "doctor"], { cwd: keyless.root });
  assert.equal(doctor.code, 2);
  assert.match(
    doctor.stdout,
    /fail +model googleai\/gemini-2\.5-flash: .*GEMINI_API_KEY[^]*fail +target it: .*gone does not exist/,
  );
});

Deno.test("generate drafts from a document, from a server's tools, and with no model at all", async () => {
  await using shop = await startShop();
  const draft = { name: "asks ${HOME}", goal: "Ask {{env.HOME}}", tools: ["lookup_policy", "invented"], judge: "Fine" };
  await using mock = await startMock(() => completion({ tests: [draft, { ...draft, name: "second" }] }));
  using folder = makeFolder({ "needs.md": "Returns close after 30 days." });
  const generate = (...args: string[]) =>
    cli(["suite", "generate", "--target", "shop", ...args], { cwd: folder.root, env: { OLLAMA_URL: mock.url } });

  const direct = await generate("--out", "direct.suite.yaml", shop.url);
  assert.match(direct.stderr, /only direct calls were drafted/);
  assert.deepEqual(shop.called, []);
  const ran = await runSuite(folder);
  assert.deepEqual([ran.code, Object.keys(ran.runs)], [0, ["lookup_policy needs topic", "lookup_order needs id"]]);

  folder.write({ "testimony.yaml": "models: { scenario_generator: ollama/m }" });
  const both = await generate("--from", "needs.md", "--from-server", "--count", "1");
  assert.equal(both.code, 0, both.stderr);
  assert.match(mock.requests[0].body.messages[1].content, /Returns close after 30 days[^]*lookup_order/);
  const { targets, tests } = parse(both.stdout);
  assert.deepEqual([targets.shop.url, tests.length], [shop.url, 1]);
  assert.deepEqual(tests[0].assert, [{ tool_called: "lookup_policy" }, { judge: "Fine" }]);
  assert.doesNotMatch(both.stdout, /\$\{|\{\{/);

  const twins = { tests: [draft, draft] };
  folder.write({
    "testimony.yaml": JSON.stringify({ models: { default: "fake/generate", fake: { generate: twins } } }),
  });
  const invalid = await generate("--source", "Anything", "--type", "model", "--out", "twins.yaml");
  assert.deepEqual([invalid.code, parse(folder.read("twins.yaml")).tests.length], [1, 2]);
});

Deno.test("an agent writes, runs and reads a suite over MCP, with the server's own options", async () => {
  await using shop = await startShop();
  using folder = makeSuite(
    { type: "mcp", url: "${SHOP_URL}" },
    [
      { name: "Refund policy", scenario: { script: [{ say: "{{vars.word}}" }] }, assert: [{ judge: "Fine" }] },
    ],
    { models: {} },
    {
      "other.yaml": JSON.stringify({ models: { ...FAKES, scenario_generator: "fake/generate" }, reporters: ["json"] }),
      "poor.yaml": JSON.stringify({ models: FAKES, budgets: { max_cost_usd: 0 } }),
      ".env": `SHOP_URL=${shop.url}`,
      "private/summary.json": '{"tests": []}',
    },
  );
  const args = [
    "suite",
    "mcp",
    "--cwd",
    folder.root,
    "--config",
    "other.yaml",
    "--env-file",
    ".env",
    "--var",
    "word=FAIL",
  ];
  await using server = await connect(args);
  const { tools } = await server.client.listTools();
  const names = ["init", "validate", "list", "run", "generate", "doctor", "schema"];
  assert.deepEqual(tools.map(({ name }) => name), names.map((name) => `suite_${name}`));
  assert.ok((await server.call("tamesu_schema")).properties.targets);
  assert.equal((await server.call("suite_validate", { strict: true })).exit_code, 0);
  assert.equal(JSON.parse((await server.call("suite_list", { filter: "(?i)refund" })).stdout)[0].name, "Refund policy");
  assert.equal((await server.call("suite_doctor")).exit_code, 0);
  assert.equal(
    parse((await server.call("suite_generate", { target: "t", source: "Returns" })).suite_yaml).tests.length,
    2,
  );
  assert.match(await server.error("suite_generate", { target: "t" }), /^UsageError/);
  assert.equal((await server.call("suite_run", { paths: ["absent.yaml"] })).exit_code, 2);
  const capped = await server.call("suite_run", { config: "poor.yaml", max_cost_usd: 9, out: "elsewhere" });
  assert.deepEqual([capped.exit_code, capped.resource_uri], [4, undefined]);

  const ran = await server.call("tamesu_run", { filter: "Refund", mode: "text" });
  assert.equal(ran.exit_code, 1);
  assert.match(ran.summary.tests[0].runs[0].assertions[0].reason, /saw the word FAIL/);
  assert.match(ran.resource_uri, /^testimony:\/\/runs\/[\dT-]+-mcp\/summary\.json$/);
  const read = async (uri: string) => ((await server.client.readResource({ uri })).contents[0] as Json).text;
  assert.deepEqual(JSON.parse(await read(ran.resource_uri)), ran.summary);
  const base = ran.resource_uri.replace("/summary.json", "");
  assert.match(await read(`${base}/report.html`), /<html/);
  assert.match(await read(`${base}/junit.xml`), /<failure/);
  assert.equal(JSON.parse(await read(`${base}/tests/refund-policy/run-1/transcript.json`)).turns[0].text, "FAIL");

  symlinkSync(folder.path("private"), folder.path(".testimony/runs/linked"), "junction");
  const listed = JSON.parse(await read("tamesu://runs"));
  assert.deepEqual(listed.map(({ uri, passed, failed, errors }: Json) => [uri, passed, failed, errors]), [[
    ran.resource_uri,
    0,
    1,
    0,
  ]]);
  for (const outside of ["linked", "../../private", "%2e%2e/%2e%2e/private", "..%2f..%2fprivate"]) {
    await assert.rejects(read(`testimony://runs/${outside}/summary.json`), /not found/i);
  }
});

Deno.test("a waiting run starts again once the server's source is edited, and not for its own recordings", async () => {
  await using mock = await startMock(() => completion("Hi"));
  const target = { type: "model", system: "s", model: "ollama/m" };
  using folder = makeSuite(target, [{ name: "t", scenario: HELLO }], {}, { "server.js": "// first" });
  await using server = await connect(["suite", "mcp"], { cwd: folder.root, env: { OLLAMA_URL: mock.url } });
  const requestsAfter = async (out: string, meanwhile: () => void) => {
    assert.equal((await server.call("suite_run", { out, wait_seconds: 0 })).status, "running");
    assert.ok(await eventually(() => existsSync(folder.path(`${out}/report.html`))));
    meanwhile();
    assert.equal((await server.call("suite_run", { out })).exit_code, 0);
    return mock.requests.length;
  };
  assert.equal(await requestsAfter("a", () => {}), 1);
  assert.equal(await requestsAfter("b", () => folder.write({ "server.js": "// second" })), 3);
});
