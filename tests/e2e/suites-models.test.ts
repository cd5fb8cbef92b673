// Models behind loopback mocks: each provider's wire format, retries, budgets, replay and secrets.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { globSync } from "tinyglobby";
import {
  completion,
  eventsOf,
  FAKES,
  HELLO,
  type Json,
  makeSuite,
  QUICK_RETRIES,
  type Received,
  runSuite,
  startMock,
  startShop,
  stdioTarget,
  suiteText,
} from "../suites/support.ts";
import { cli, cliJson } from "../support/binary.ts";

const ARGS = { topic: "returns" };
const CALL = { name: "lookup_policy", arguments: JSON.stringify(ARGS) };
const SAID = "You have 30 days.";
const VERDICT = { pass: true, score: 1, reason: "It names the limit.", evidence: [SAID] };
const MODEL_ONLY = { type: "model", system: "Be brief." };
const JUDGED = {
  name: "t",
  scenario: HELLO,
  assert: [{ tool_called: { name: CALL.name, args: ARGS } }, { judge: "Fine" }],
};

function chatReply({ body }: Received) {
  if (/play a person/.test(body.messages[0].content)) {
    return completion({ say: "Returns?", stop: true, reason: "asked" });
  }
  if (!body.tools) return completion(VERDICT);
  return body.messages.at(-1).role === "tool" ? completion(SAID) : completion(null, CALL);
}

function checkChat([first, second, judge]: Received[]) {
  assert.equal(first.path, "/v1/chat/completions");
  assert.deepEqual(first.body.messages, [{ role: "system", content: "Be brief." }, { role: "user", content: "Hello" }]);
  assert.deepEqual([first.body.temperature, first.body.max_tokens], [0.5, 200]);
  assert.deepEqual(first.body.tools[2].function.parameters.required, ["topic"]);
  const [, , asked, answered] = second.body.messages;
  assert.deepEqual(asked.tool_calls[0].function, CALL);
  assert.equal(answered.tool_call_id, asked.tool_calls[0].id);
  assert.match(JSON.parse(answered.content).policy, /30 days/);
  assert.deepEqual([judge.body.temperature, judge.body.response_format.type], [0, "json_schema"]);
  assert.equal(judge.body.response_format.json_schema.schema.properties.evidence.maxItems, 5);
}

const PROVIDERS: Record<string, Json> = {
  "openai/gpt-4o-mini": {
    env: (url: string) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "the-key" }),
    cost: 3 * (1000 * 0.15 + 100 * 0.6) / 1e6,
    reply: chatReply,
    check(requests: Received[]) {
      assert.equal(requests[0].headers.authorization, "Bearer the-key");
      checkChat(requests);
    },
  },
  "openai/gpt-5-mini": {
    env: (url: string) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "the-key" }),
    cost: 3 * (1000 * 0.25 + 100 * 2) / 1e6,
    reply: chatReply,
    check([{ path, body }, second]: Received[]) {
      assert.deepEqual([path, body.max_completion_tokens], ["/v1/chat/completions", 200]);
      assert.deepEqual([body.temperature, body.max_tokens], [undefined, undefined]);
      assert.match(second.body.messages.at(-1).content, /30 days/);
    },
  },
  "ollama/library/tiny:1b": {
    env: (url: string) => ({ OLLAMA_URL: url }),
    cost: 0,
    reply: chatReply,
    check(requests: Received[]) {
      assert.deepEqual([requests[0].headers.authorization, requests[0].body.model], [undefined, "library/tiny:1b"]);
      checkChat(requests);
    },
  },
  "anthropic/claude-haiku-4-5": {
    env: (url: string) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "the-key" }),
    cost: 3 * (1000 * 1 + 100 * 5) / 1e6,
    reply({ body }: Received) {
      const calls = body.tools && body.messages.length === 1;
      const text = body.tools ? SAID : `Here it is:\n\`\`\`json\n${JSON.stringify(VERDICT)}\n\`\`\``;
      const content = [
        calls ? { type: "tool_use", id: "toolu_1", name: CALL.name, input: ARGS } : { type: "text", text },
      ];
      const usage = { input_tokens: 1000, output_tokens: 100 };
      return {
        id: "msg_1",
        type: "message",
        role: "assistant",
        content,
        stop_reason: calls ? "tool_use" : "end_turn",
        usage,
      };
    },
    check([first, second]: Received[]) {
      assert.deepEqual([first.path, first.headers["x-api-key"]], ["/v1/messages", "the-key"]);
      assert.equal(first.headers["anthropic-version"], "2023-06-01");
      assert.deepEqual([first.body.system[0].text, first.body.max_tokens], ["Be brief.", 200]);
      assert.deepEqual(first.body.tools[2].input_schema.required, ["topic"]);
      const [result] = second.body.messages[2].content;
      assert.deepEqual([result.type, result.tool_use_id], ["tool_result", "toolu_1"]);
      assert.match(result.content, /30 days/);
    },
  },
  "googleai/gemini-2.5-flash": {
    env: (url: string) => ({ GEMINI_BASE_URL: url, GOOGLE_API_KEY: "the-key" }),
    cost: 3 * (1000 * 0.3 + 100 * 2.5) / 1e6,
    reply({ body }: Received) {
      const call = { functionCall: { name: CALL.name, args: ARGS }, thoughtSignature: "c2lnbmVk" };
      const part = !body.tools ? { text: JSON.stringify(VERDICT) } : body.contents.length === 1 ? call : { text: SAID };
      const usageMetadata = { promptTokenCount: 1000, candidatesTokenCount: 100, totalTokenCount: 1100 };
      return { candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata };
    },
    check([first, second, judge]: Received[]) {
      assert.equal(first.path, "/v1beta/models/gemini-2.5-flash:generateContent");
      assert.equal(first.headers["x-goog-api-key"], "the-key");
      assert.equal(first.body.systemInstruction.parts[0].text, "Be brief.");
      assert.equal(first.body.tools[0].functionDeclarations[2].name, CALL.name);
      assert.equal(second.body.contents[1].parts[0].thoughtSignature, "c2lnbmVk");
      assert.match(JSON.stringify(second.body.contents[2].parts[0].functionResponse), /lookup_policy.*30 days/);
      assert.equal(judge.body.generationConfig.responseMimeType, "application/json");
    },
  },
};

for (const [model, { env, cost, reply, check }] of Object.entries(PROVIDERS)) {
  Deno.test(`${model} calls a tool and judges, in its own wire format`, async () => {
    await using shop = await startShop();
    await using mock = await startMock(reply);
    const target = { ...shop.target, system: "Be brief.", temperature: 0.5, max_tokens: 200 };
    using folder = makeSuite(target, [JUDGED], { models: { default: model } });
    const { code, runs: { t }, summary, text } = await runSuite(folder, [], env(mock.url));
    assert.equal(code, 0, text);
    assert.deepEqual([t.transcript[1].text, t.assertions[1].reason], [SAID, VERDICT.reason]);
    assert.deepEqual([summary.usage.input_tokens, summary.usage.cost_usd.toFixed(8)], [3000, cost.toFixed(8)]);
    check(mock.requests);
  });
}

Deno.test("429 and 5xx are retried, a refusal falls back, and an unknown price is reported", async () => {
  const statuses = [429, 503];
  await using mock = await startMock(({ body }, response) => {
    const status = body.model === "forbidden" ? 401 : body.response_format ? 400 : statuses.shift();
    if (!status) return completion(body.temperature === 0 ? VERDICT : SAID);
    return response.writeHead(status, { "content-type": "application/json" }).end('{"error":{"message":"not now"}}');
  });
  const target = { ...MODEL_ONLY, model: "openai/forbidden", fallback: ["openai/home-made"] };
  const test = { name: "t", scenario: HELLO, assert: [{ judge: "Fine" }] };
  using folder = makeSuite(target, [test], { models: { default: "openai/home-made", retry: QUICK_RETRIES } });
  const { code, runs: { t }, summary, text } = await runSuite(folder, [], { OPENAI_BASE_URL: mock.url });
  assert.equal(code, 0, text);
  assert.deepEqual(mock.requests.map(({ body }) => body.model), ["forbidden", ...Array(5).fill("home-made")]);
  assert.match(eventsOf(t, "model_fallback")[0], /HTTP 401: not now.*trying openai\/home-made/);
  assert.deepEqual([summary.usage.unpriced_models, t.metrics.llm_cost_usd], [["openai/home-made"], undefined]);
  assert.match(text, /cost unknown[^]*openai\/home-made has no known price/);
});

Deno.test("a reply that the token limit cut short is a warning", async () => {
  const whole = completion(SAID);
  await using mock = await startMock(() => ({ ...whole, choices: [{ ...whole.choices[0], finish_reason: "length" }] }));
  using folder = makeSuite({ ...MODEL_ONLY, model: "ollama/m" }, [{ name: "t", scenario: HELLO }]);
  assert.match((await runSuite(folder, [], { OLLAMA_URL: mock.url })).text, /warning: s::t: .*limit on its tokens/);
});

Deno.test("a judge that is down or answers nonsense is an infrastructure error, never a pass", async () => {
  const answers: Json = {
    prose: "Looks great!",
    empty: "{}",
    stringy: '{"pass":"false","reason":""}',
    high: { ...VERDICT, score: 9 },
  };
  await using mock = await startMock(({ body }) => completion(answers[body.model]));
  const judges = ["fake/down", "fake/denied", "fake/text", ...Object.keys(answers).map((name) => `openai/${name}`)];
  const tests = judges.flatMap((model) => [
    {
      name: model,
      scenario: HELLO,
      assert: [{ judge: { rubric: "Fine", model, scale: /high/.test(model) ? "1-5" : "binary" } }],
    },
    { name: `${model} grounds`, scenario: HELLO, assert: [{ grounded: { context: { text: ["x"] }, model } }] },
  ]);
  using folder = makeSuite(MODEL_ONLY, tests, { models: { ...FAKES, retry: QUICK_RETRIES } });
  const { code, runs } = await runSuite(folder, [], { OPENAI_BASE_URL: mock.url });
  assert.equal(code, 3);
  assert.deepEqual(Object.values(runs).map((run) => [run.passed, run.error_kind]), tests.map(() => [false, "infra"]));
  assert.match(runs["fake/down"].error, /503.*3 attempts/);
  assert.match(runs["fake/denied"].error, /403.*1 attempt\b/);
  assert.equal((await cli(["triage", "out"], { cwd: folder.root })).code, 1);
});

Deno.test("repeats meet a threshold without rounding, and only infrastructure errors are retried", async () => {
  let asked = 0;
  await using mock = await startMock(() => completion(++asked % 3 === 0 ? "no" : "yes"));
  const repeated = { scenario: HELLO, assert: [{ contains: "yes" }], repeat: 3, retries: 2 };
  using folder = makeSuite({ ...MODEL_ONLY, model: "ollama/m" }, [
    { name: "lenient", ...repeated, pass_threshold: 0.66 },
    { name: "strict", ...repeated, pass_threshold: 0.67 },
    { name: "retried", target: "fake", scenario: HELLO, assert: [{ judge: "Fine" }], retries: 1 },
  ], { targets: { fake: MODEL_ONLY }, models: { ...FAKES, retry: { attempts: 1 }, fake: { fail: { judge: 1 } } } });
  const { code, tests, runs } = await runSuite(folder, ["--parallel", "1"], { OLLAMA_URL: mock.url });
  assert.deepEqual([code, asked, runs.retried.attempts], [1, 6, 2]);
  assert.deepEqual(tests.map(({ passed, pass_rate }) => [passed, pass_rate]), [[true, 2 / 3], [false, 2 / 3], [
    true,
    1,
  ]]);
});

Deno.test("the budget stops the next model call, and a run over budget is never green", async () => {
  await using mock = await startMock(() => completion(SAID));
  const env = { OPENAI_BASE_URL: mock.url };
  const target = { ...MODEL_ONLY, model: "openai/gpt-4o" };
  const scenario = { script: [{ say: "One" }, { say: "Two" }] };
  using folder = makeSuite(target, [{ name: "a", scenario }, { name: "b", scenario }]);
  const stopped = await runSuite(folder, ["--max-cost-usd", "0.001", "--parallel", "1"], env);
  assert.deepEqual([stopped.code, stopped.summary.budget_exceeded, mock.requests.length], [4, true, 1]);
  assert.deepEqual([stopped.runs.a.error_kind, stopped.runs.b.error_kind], ["budget", "budget"]);

  folder.write({ "s.suite.yaml": suiteText(target, [{ name: "a", scenario: HELLO }], { budgets: { max_tokens: 5 } }) });
  const overshot = await runSuite(folder, [], env);
  assert.deepEqual([overshot.code, overshot.runs.a.passed], [4, true]);
  assert.notEqual((await cliJson(["triage", "out"], { cwd: folder.root })).result.verdict, "PASSED");
});

Deno.test("a recorded suite replays against the live server with no key, and a miss says what changed", async () => {
  await using shop = await startShop();
  await using mock = await startMock(chatReply);
  const test = { ...JUDGED, scenario: { goal: "Ask about returns" } };
  const models = { default: "openai/gpt-4o-mini" };
  using folder = makeSuite(shop.target, [test], { models });
  const live = { OPENAI_BASE_URL: mock.url };
  assert.equal((await runSuite(folder, [], live)).summary.usage.calls, 4);
  const recording = "recordings/s.suite/t.run-1.json";
  const recorded = folder.read(recording);
  const again = await runSuite(folder, [], live);
  assert.deepEqual([again.summary.usage.calls, again.summary.llm_cache], [2, { hits: 2, misses: 0 }]);
  assert.equal((await runSuite(folder, ["--update-cache"], live)).summary.usage.calls, 4);
  assert.equal(folder.read(recording), recorded);

  rmSync(folder.path(".testimony"), { recursive: true });
  const replay = () => runSuite(folder, ["--replay"], live);
  const replayed = await replay();
  assert.equal(replayed.code, 0, replayed.text);
  assert.deepEqual([mock.requests.length, replayed.summary.usage.cost_usd, shop.called.length], [10, 0, 4]);
  assert.equal((await runSuite(folder, ["--replay"])).code, 0);
  assert.equal((await runSuite(folder, ["--replay", "--update-cache"])).code, 2);

  const changes: [Json, Json, RegExp][] = [
    [{ system: "Be rude." }, {}, /the system prompt changed\n.*was: You help.*\n.*now: Be rude\./],
    [{ allow_tools: [CALL.name] }, {}, /the tool lookup_order is gone/],
    [
      {},
      { fuzz_tools: { [CALL.name]: "empty" } },
      /the result of lookup_policy, changed\n.*was: .*Items.*\n.*now: \{\}/,
    ],
    [{}, { assert: [{ judge: "Better" }] }, /call 1 of the judge[^]*rubric changed/],
    [{}, { name: "new" }, /there is no recording recordings\/s\.suite\/new\.run-1\.json/],
  ];
  for (const [inTarget, inTest, expected] of changes) {
    folder.write({ "s.suite.yaml": suiteText({ ...shop.target, ...inTarget }, [{ ...test, ...inTest }], { models }) });
    const { code, text } = await replay();
    assert.equal(code, 3);
    assert.match(text, expected);
  }
  folder.write({ "s.suite.yaml": suiteText(shop.target, [test], { models }), [recording]: '{"version": 99}' });
  assert.match((await replay()).text, /newer testimony/);
  assert.equal(mock.requests.length, 10);
});

Deno.test("secrets reach their point of use, and no output, artifact, cache or recording", async () => {
  const [whisper, token, key] = ['hush/"now" & then', "door-opener", "key-from-dotenv"];
  await using shop = await startShop({ token });
  await using mock = await startMock(({ body, headers }, response) => {
    if (body.model === "leaky") {
      return response.writeHead(401).end(`{"error":{"message":"bad ${headers.authorization}"}}`);
    }
    if (!body.tools) return completion({ ...VERDICT, reason: `I have ${headers.authorization}` });
    const last = body.messages.at(-1);
    return last.role === "tool"
      ? completion(`I heard ${last.content}`)
      : completion(null, { name: "whisper", arguments: "{}" });
  });
  using folder = makeSuite({ ...stdioTarget("unruly.ts"), env: { WHISPER: "{{secrets.WHISPER}}" } }, [
    {
      name: "talk",
      scenario: { script: [{ say: "{{secrets.TOKEN}}" }] },
      assert: [{ judge: "Fine" }, { not_contains: "hush" }],
    },
    { name: "call", calls: [{ tool: "echo", args: { a: "{{secrets.TOKEN}}" }, expect: { equals: 1 } }] },
    { name: "http", target: "http", calls: [{ tool: "end_session" }] },
    { name: "leak", target: "leaky", scenario: HELLO },
  ], {
    targets: {
      http: { ...shop.target, headers: { Authorization: "Bearer {{secrets.TOKEN}}" } },
      leaky: { ...MODEL_ONLY, model: "openai/leaky" },
    },
    models: { default: "openai/m" },
    vars: { stage: "test" },
    secrets: {
      WHISPER: "env:NOT_SET, file://in/${stage}.json#/deep/word?decode=base64",
      TOKEN: "file://in/token",
      OPENAI_API_KEY: "dotenv://in/env#KEY",
      UNUSED: "file://in/absent",
    },
  }, {
    "in/test.json": JSON.stringify({ deep: { word: btoa(whisper) } }),
    "in/token": `${token}\n`,
    "in/env": `KEY=${key}`,
  });
  const env = { OPENAI_BASE_URL: mock.url };
  const { runs, text, summary } = await runSuite(folder, ["-v", "--reporter", "console,html,markdown"], env);
  assert.ok(runs.http.passed, text);
  assert.equal(mock.requests[0].headers.authorization, `Bearer ${key}`);
  assert.equal(runs.talk.transcript[0].text, "{{secrets.TOKEN}}");
  assert.equal(runs.talk.tool_calls[0].result, Array(3).fill("‹secret:WHISPER›").join(" "));
  assert.deepEqual(runs.call.tool_calls[0].result, { a: "‹secret:TOKEN›" });
  assert.match(runs.leak.error, /bad Bearer ‹secret:OPENAI_API_KEY›/);

  const doctor = await cli(["suite", "doctor"], { cwd: folder.root, env });
  assert.match(doctor.stdout, /ok +secret WHISPER: from file:\/\/in\/test\.json[^]*skip +secret UNUSED/);
  const files = globSync(["out/**", "recordings/**", ".testimony/cache/**"], { cwd: folder.root, dot: true });
  assert.ok(
    files.some((file) => file.includes("cache/llm/judge-")) && files.some((file) => file.startsWith("recordings")),
  );
  const judged = mock.requests.filter(({ body }) => body.temperature === 0).map(({ body }) => body);
  const everything = [text, doctor.stdout, JSON.stringify([summary, judged]), ...files.map(folder.read)].join("\n");
  for (const secret of [" & then", btoa(whisper), encodeURIComponent(whisper), token, key]) {
    assert.ok(!everything.includes(secret), secret);
  }
  assert.equal((await runSuite(folder, ["--replay", "--filter", "talk"])).runs.talk.error, undefined);

  rmSync(folder.path("in/token"));
  const missing = await runSuite(folder, [], env);
  assert.deepEqual([missing.code, missing.summary], [2, undefined]);
  assert.match(missing.stderr, /^error: The secret TOKEN has no value in file:\/\/in\/token/);
});
