import * as fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import assert from "node:assert/strict";
import { parse as parseToml } from "smol-toml";
import { type ClientName, CLIENTS } from "../../src/setup/clients.ts";
import { readConfig, withEntry } from "../../src/setup/config/file.ts";
import { dedent, makeFolder } from "../support/folder.ts";

const ENTRY = { command: "/opt/testimony", args: ["mcp"] };

async function edited(name: ClientName, text: string | Uint8Array, entry = ENTRY) {
  using folder = makeFolder({ [CLIENTS[name].file]: text });
  return withEntry(await readConfig(CLIENTS[name], folder.root), entry);
}

Deno.test("a server joins a JSON file after the others, whose comments and layout stay", async () => {
  const before = dedent(`
    // Shared with the team.
    {
        "mcpServers": {
            "db": {"command":"pg",   "args": []} // Read-only.
        },
        /* last */ "big": 12345678901234567890
    }`);
  assert.equal(
    await edited("claude", before),
    dedent(`
      // Shared with the team.
      {
          "mcpServers": {
              "db": {"command":"pg",   "args": []}, // Read-only.
              "testimony": {
                  "command": "/opt/testimony",
                  "args": ["mcp"]
              }
          },
          /* last */ "big": 12345678901234567890
      }`),
  );
});

Deno.test("a JSON edit only inserts text, and a second one changes nothing", async () => {
  const gap = fc.constantFrom("", " ", "\n\t", "\r\n  ", " // a, }\n", ' /* "b": { */ ');
  const object = (member: fc.Arbitrary<string[]>) =>
    fc.tuple(gap, member, gap, fc.boolean(), gap).map(([a, members, b, comma, c]) =>
      `{${a}${members.join(`${b},`)}${comma && members.length ? "," : ""}${c}}`
    );
  const others = fc.subarray(['"x": {"command": "}"}', '"__proto__": {}', '"é": {}']);
  const servers = fc.option(object(others).map((text) => `"mcpServers": ${text}`), { nil: undefined });
  const members = fc.tuple(servers, others).map(([own, rest]) => own ? [own, ...rest] : rest);
  const ink = (text: string) => [...text.replace(/\s/g, "")];
  await fc.assert(
    fc.asyncProperty(gap, object(members), async (lead, body) => {
      const after = await edited("claude", lead + body);
      assert.deepEqual(parseJsonc(after).mcpServers.testimony, ENTRY);
      const kept = ink(lead + body);
      assert.equal(ink(after).reduce((at, character) => at + Number(kept[at] === character), 0), kept.length);
      assert.equal(await edited("claude", after), after);
    }),
    { seed: 8, numRuns: 60 },
  );
});

Deno.test("an empty file, or one with only a comment, gains the entry", async () => {
  for (const text of ["", " \n", "// Nothing yet", '{"mcpServers": null}']) {
    assert.deepEqual(parseJsonc(await edited("claude", text)), { mcpServers: { testimony: ENTRY } });
  }
});

Deno.test("a byte order mark and Windows line ends stay, and a Windows path is escaped", async () => {
  const entry = { command: String.raw`C:\Users\Zoë $&\testimony.exe`, args: ["mcp"] };
  const json = await edited("claude", '\ufeff{\r\n  "a": 1\r\n}\r\n', entry);
  const toml = await edited("codex", "\ufeffa = 1\r\n", entry);
  for (const text of [json, toml]) {
    assert.ok(text.startsWith("\ufeff"));
    assert.doesNotMatch(text, /[^\r]\n/);
  }
  assert.deepEqual(JSON.parse(json.slice(1)).mcpServers.testimony, entry);
  assert.equal(JSON.stringify(parseToml(toml.slice(1)).mcp_servers), JSON.stringify({ testimony: entry }));
});

Deno.test("a TOML table is appended to a file that lacks a last line end", async () => {
  assert.equal(
    await edited("codex", '[mcp_servers.db]\ncommand = "pg" # ours'),
    '[mcp_servers.db]\ncommand = "pg" # ours\n\n[mcp_servers.testimony]\ncommand = "/opt/testimony"\nargs = ["mcp"]\n',
  );
});

Deno.test("only our own command is replaced in TOML, however the entry is written", async () => {
  const decoy = '# command = "old"\n[mcp_servers.db]\ncommand = "old"\n';
  for (
    const entry of [
      '[mcp_servers.testimony]\ncommand = OLD # mine\nargs = [\n  "mcp", # all\n]\n[mcp_servers.testimony.env]\nA = "1"\n',
      '[mcp_servers]\ntestimony = { command = OLD, args = ["mcp"] }\n',
      '[mcp_servers]\n"testimony".command = OLD\ntestimony.args = ["mcp"]\n',
    ]
  ) {
    const text = await edited("codex", decoy + entry.replace("OLD", "'old'"));
    assert.equal(text, decoy + entry.replace("OLD", '"/opt/testimony"'));
  }
});

Deno.test("a TOML entry without arguments gains them", async () => {
  assert.equal(
    await edited("codex", '[mcp_servers.testimony]\ncommand = "old"\n'),
    '[mcp_servers.testimony]\ncommand = "/opt/testimony"\nargs = ["mcp"]\n',
  );
});

Deno.test("a file that cannot be parsed or safely edited is refused with the reason", async () => {
  const cases: [ClientName, string | Uint8Array, RegExp][] = [
    ["claude", '{\n  "a": 1\n  "b": 2\n}', /\.mcp\.json: line 3, column 3: comma expected/],
    ["claude", "[]", /no JSON object/],
    ["claude", '{"mcpServers": []}', /must hold servers by name/],
    ["claude", '{"mcpServers": {"testimony": 1}}', /must hold a server's settings/],
    ["claude", new Uint8Array([0xff, 0xfe, 0x7b, 0, 0x7d, 0]), /not UTF-8/],
    ["claude", '{"mcpServers": {}, "mcpServers": {}}', /cannot be edited safely/],
    ["codex", "a = 1\nb =\n", /config\.toml: line 2/],
    ["codex", 'mcp_servers = { db = { command = "pg" } }\n', /cannot be edited safely/],
  ];
  for (const [name, text, reason] of cases) await assert.rejects(edited(name, text), reason);
});
