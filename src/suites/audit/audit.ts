// Looks a server over with no suite. It calls only the tools that it is asked to.
import { Buffer } from "node:buffer";
import { ExpectedError } from "../../model/errors.ts";
import { isObject, type JsonObject } from "../../model/json.ts";
import { firstLine } from "../../model/text.ts";
import { parseTimeout } from "../../model/time.ts";
import { type Project, splitPair } from "../load/project.ts";
import type { Redactor } from "../secrets/redactor.ts";
import { suggest } from "../suggest.ts";
import { Connection, type ServerSpec } from "../targets/connection.ts";
import { describeNoise } from "../targets/link.ts";
import { serverFromWords } from "../targets/server-words.ts";
import { asText, parseJson } from "../values.ts";
import { type Finding, finding } from "./finding.ts";
import { listFindings, sizeOf } from "./list-rules.ts";

/** Some clients move a longer result to a file, or cut its middle. */
const RESULT_BYTES = 8192;

export interface AuditOptions {
  server: string[];
  header?: string[];
  call?: string[];
  protocol: ServerSpec["protocol"];
  timeout: string;
}

export interface Audit {
  server: { name: string | null; version: string | null; protocol: string | null };
  tools: number;
  tool_list_bytes: number;
  called: string[];
  findings: Finding[];
}

/** `TOOL` or `TOOL={"argument": 1}`. */
function parseCall(written: string): [string, JsonObject] {
  const [tool, json] = written.includes("=") ? splitPair(written, "--call") : [written, "{}"];
  const args = parseJson(json);
  if (isObject(args)) return [tool, args];
  throw new ExpectedError("UsageError", `--call ${tool}: the arguments after = must be a JSON object.`);
}

async function callFindings(
  connection: Connection,
  [tool, args]: [string, JsonObject],
  redactor: Redactor,
  signal: AbortSignal,
): Promise<Finding[]> {
  const names = connection.tools.map(({ name }) => name);
  if (!names.includes(tool)) {
    throw new ExpectedError("UsageError", `The server has no tool ${tool}.${suggest(tool, names)}`);
  }
  const { value, texts, failure } = await connection.call(tool, args, signal);
  if (failure) return [finding("error", "call_failed", firstLine(redactor.text(texts.join("\n")), 400), tool)];
  const bytes = Buffer.byteLength(asText(value));
  const message = `The result is ${bytes} bytes; some clients cut or file away what is over ${RESULT_BYTES}.`;
  return bytes > RESULT_BYTES ? [finding("warning", "result_size", message, tool)] : [];
}

function specOf(
  { server, header = [], protocol, timeout }: AuditOptions,
  { workspace, redactor }: Project,
): ServerSpec {
  const ms = parseTimeout(timeout);
  if (!ms) throw new ExpectedError("UsageError", `--timeout ${timeout} is no duration. Write it like 30s or 2m.`);
  const headers = Object.fromEntries(header.map((line) => splitPair(line, "--header", ":").map((part) => part.trim())));
  redactor.addCredentials(headers);
  const options = { headers, protocol, start_timeout: ms, call_timeout: ms };
  return { ...serverFromWords(server, workspace.cwd), ...options };
}

export async function auditServer(project: Project, options: AuditOptions): Promise<Audit> {
  const { redactor, workspace: { signal } } = project;
  const wanted = (options.call ?? []).map(parseCall);
  const connection = new Connection(specOf(options, project), redactor);
  let findings: Finding[];
  let identity: Connection["identity"];
  try {
    await connection.open(signal);
    identity = connection.identity;
    const { name: server = "", instructions = "" } = identity;
    findings = listFindings({
      server,
      instructions,
      tools: connection.tools,
      again: await connection.listAgain(signal),
    });
    for (const call of wanted) findings.push(...await callFindings(connection, call, redactor, signal));
  } finally {
    await connection.close();
  }
  if (connection.seen.noiseLines > 0) {
    const noise = firstLine(redactor.text(describeNoise(connection.seen)), 400);
    findings.unshift(finding("error", "stdout_noise", `${noise} (log to standard error instead)`));
  }
  return redactor.strings({
    server: { name: identity.name ?? null, version: identity.version ?? null, protocol: identity.protocol ?? null },
    tools: connection.tools.length,
    tool_list_bytes: sizeOf(connection.tools),
    called: wanted.map(([tool]) => tool),
    findings,
  });
}
