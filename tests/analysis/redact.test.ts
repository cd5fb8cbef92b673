import * as fc from "fast-check";
import assert from "node:assert/strict";
import { redact, redactDeep, redactRun } from "../../src/analysis/redact.ts";
import { makeFailure, makeRun, makeTest } from "../../src/model/run.ts";

const KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC";
const edge = (word: string) => `-----${word} RSA PRIVATE KEY-----`;

const HIDDEN = [
  ["DB_PASSWORD=hunter2 next", "DB_PASSWORD=[REDACTED] next"],
  ["client_secret=abc123;x=1", "client_secret=[REDACTED];x=1"],
  ["API-KEY: abc", "API-KEY: [REDACTED]"],
  ["refreshToken = abc", "refreshToken = [REDACTED]"],
  [`{'password': 'two words', 'user': 'ann'}`, `{'password': '[REDACTED]', 'user': 'ann'}`],
  [String.raw`{"token":"a\"b"}`, `{"token":"[REDACTED]"}`],
  [String.raw`"{\"secret\":\"abc\"}"`, String.raw`"{\"secret\":\"[REDACTED]\"}"`],
  [`env["AWS_SECRET_ACCESS_KEY"] = b'abc'`, `env["AWS_SECRET_ACCESS_KEY"] = b'[REDACTED]'`],
  [`password="cut off`, `password="[REDACTED] off`],
  ["test_login[password=abc]", "test_login[password=[REDACTED]]"],
  ["token = login(password=abc)", "token = login(password=[REDACTED])"],
  [`password: str = "abc"`, `password: str = "[REDACTED]"`],
  [`token=f"abc", secret="""abc"""`, `token=f"[REDACTED]", secret="""[REDACTED]"""`],
  [`Login { password: Some("abc") }`, `Login { password: Some("[REDACTED]") }`],
  [`{"X-Api-Key": ["abc"]}`, `{"X-Api-Key": ["[REDACTED]"]}`],
  ["API_KEY_2=abc Uid=ann;Pwd=abc;", "API_KEY_2=[REDACTED] Uid=ann;Pwd=[REDACTED];"],
  ["expected password: !@#$%^&*", "expected password: [REDACTED]"],
  ["<db:Password>two words</db:Password>", "<db:Password>[REDACTED]</db:Password>"],
  ["Cookie: theme=dark; session=abc\nnext", "Cookie: [REDACTED]\nnext"],
  [`Authorization: Digest username="ann", response="abc"\nnext`, "Authorization: Digest [REDACTED]\nnext"],
  ["curl -s -u ann:abc --db-password abc", "curl -s -u [REDACTED] --db-password [REDACTED]"],
  [`https://${"a1".repeat(12)}@git.test/x?sv=1&sig=abc`, "https://[REDACTED]@git.test/x?sv=1&sig=[REDACTED]"],
  ["postgres://ann@corp:pw@db/shop", "postgres://[REDACTED]@db/shop"],
  ["Authorization: Bearer abc.def", "Authorization: Bearer [REDACTED]"],
  ["Authorization: Token abc", "Authorization: Token [REDACTED]"],
  ["sent BEARER abc", "sent BEARER [REDACTED]"],
  [`sent Basic ${btoa("ann:pw")}`, "sent Basic [REDACTED]"],
  ["postgres://ann:p@s/s@db:5432/shop", "postgres://[REDACTED]@db:5432/shop"],
  ["redis://:pw@cache", "redis://[REDACTED]@cache"],
  ["mysql --password hunter2 -h db", "mysql --password [REDACTED] -h db"],
  [`key AKIA${"A1".repeat(8)}.`, "key [REDACTED]."],
  [`ghp_${"a".repeat(16)} sk-${"b".repeat(16)} AIza${"c".repeat(35)}`, "[REDACTED] [REDACTED] [REDACTED]"],
  [`got eyJ${"a".repeat(12)}.eyJ${"b".repeat(12)}.c-d_e!`, "got [REDACTED]!"],
  [`a\n${edge("BEGIN")}\n${KEY_LINE}\nAB==\n${edge("END")}\nb`, "a\n[REDACTED]\nb"],
  [`E   ${edge("BEGIN")}\nE   ${KEY_LINE}\nE   ${KEY_LINE}\n\nkeys.py:3: Error`, "E   [REDACTED]\n\nkeys.py:3: Error"],
];

const KEPT = [
  "SyntaxError: Unexpected token: }",
  "Unexpected token: identifier",
  "next token: '=>'",
  "expected: <token> but was: <name>",
  "PWD=/home/ann",
  "the bearer of bad news",
  "fernet.InvalidToken: Signature has expired",
  "tests/test_auth.py::TestToken::test_password",
  "tests/test_auth.py::test_token: failed",
  "assert token == expected",
  "token = make_token(user)",
  "def login(password: str, token=None):",
  "max_tokens=100",
  "Bearer token is missing",
  "Basic arithmetic works",
  "http://localhost:3000/@vite/client",
  "file://C:/app/node_modules/@scope/a.js",
  "task-runner-configuration-loader",
  `password=""`,
];

Deno.test("credentials are hidden, and the text around them is kept", () => {
  for (const [text, expected] of HIDDEN) assert.equal(redact(text), expected);
});

Deno.test("text that only speaks of credentials is left alone", () => {
  for (const text of KEPT) assert.equal(redact(text), text);
});

Deno.test("redacting twice changes nothing more", async () => {
  const piece = fc.constantFrom(...HIDDEN.flat(), ...KEPT, ..."\"'\\ \n:=@[])", "token", "Bearer ", "://", "x");
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const once = redact(pieces.join(""));
      assert.equal(redact(once), once);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

Deno.test("a secret is still found after a long line of near misses", () => {
  for (const unit of ["a", "token=", "eyJaaaaaaaaa", "sk-", "://a:", `token="`, "Basic ", edge("BEGIN"), "::token:"]) {
    const text = `token: ${unit.repeat(200_000 / unit.length)}\n password=hunter2`;
    assert.ok(redact(text).endsWith("password=[REDACTED]"), unit);
  }
});

Deno.test("data is redacted by value and by key, without touching the original", () => {
  const data = JSON.parse(`{"__proto__":{"api_key":"abc"},"list":["token=abc",3,null],"a.py::test_token":"passed"}`);
  assert.equal(
    JSON.stringify(redactDeep(data)),
    `{"__proto__":{"api_key":"[REDACTED]"},"list":["token=[REDACTED]",3,null],"a.py::test_token":"passed"}`,
  );
  assert.equal(data.list[0], "token=abc");
});

Deno.test("a run is redacted throughout, and tests that differ only in a secret stay apart", () => {
  const failure = makeFailure({ frames: [{ file: "a.py", line: 1, locals: { password: "'hunter2'" } }] });
  const tests = ["hunter2", "hunter3"].map((secret) =>
    makeTest({ id: `t[token=${secret}]`, name: "t", status: "failed", failure, stdout: `secret: ${secret}` })
  );
  const run = redactRun(makeRun({ format: "junit", tests, warnings: ["password=hunter2"] }));
  assert.doesNotMatch(JSON.stringify(run), /hunter/);
  assert.deepEqual(run.tests.map(({ id }) => id), ["t[token=[REDACTED]]", "t[token=[REDACTED]] (2)"]);
  assert.deepEqual(redactRun(run), run);
});

Deno.test("a key that pytest shortened to its two ends is hidden", () => {
  assert.equal(redact("assert 'ghp_a1B2c3D4...w5X6y7Z8a9B0c' == 'x'"), "assert '[REDACTED]' == 'x'");
  assert.equal(redact("installing sk-learn...done"), "installing sk-learn...done");
});

Deno.test("a secret that neighbouring tests share is hidden in each", () => {
  const tests = ["a", "b", "c"].map((id) => makeTest({ id, name: id, status: "passed", stdout: "DB_PASSWORD=x1" }));
  const outputs = redactRun(makeRun({ format: "junit", tests })).tests.map(({ stdout }) => stdout);
  assert.deepEqual(outputs, Array(3).fill("DB_PASSWORD=[REDACTED]"));
});
