import { z } from "zod";
import { compareText, plural } from "../../model/text.ts";
import { type Finding, findingShape } from "../../suites/audit/finding.ts";
import { SUITE_EXIT } from "../../suites/outcome.ts";
import { nullableText } from "../shapes.ts";
import { defineSuiteOperation, exitFields, inProject, painted } from "./shared.ts";

const BYTES_PER_TOKEN = 4;

const output = z.object({
  ...exitFields,
  server: z.object({ name: nullableText, version: nullableText, protocol: nullableText }).optional(),
  tools: z.int().optional(),
  tool_list_bytes: z.int().optional(),
  called: z.array(z.string()).optional(),
  findings: z.array(findingShape).optional().describe("Absent where the server could not be audited"),
});

/** Errors first. One SDK's habit shows in every tool, so each message is given once, with its places. */
function findingLines(findings: Finding[]): string[] {
  const sorted = findings.toSorted((left, right) => compareText(left.severity, right.severity));
  const groups = Map.groupBy(sorted, ({ severity, rule, message }) => `${severity.padEnd(7)} ${message} [${rule}]`);
  const placeOf = ({ tool, path }: Finding): string => [tool, path].filter(Boolean).join(" ");
  return [...groups].flatMap(([heading, group]) => {
    const places = group.map(placeOf).filter(Boolean).join(", ");
    return places ? [heading, `        in ${places}`] : [heading];
  });
}

function describe({ server, tools = 0, tool_list_bytes = 0, called = [], findings }: z.output<typeof output>): string {
  if (!findings) return "";
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const verdict = findings.length === 0
    ? "CLEAN: no findings"
    : `FINDINGS: ${plural(errors, "error")}, ${plural(findings.length - errors, "warning")}`;
  return [
    verdict,
    `Server: ${server?.name ?? "unnamed"} ${server?.version ?? ""}, protocol ${server?.protocol}`,
    `Tool list: ${plural(tools, "tool")}, ${tool_list_bytes} bytes, about ${
      Math.round(tool_list_bytes / BYTES_PER_TOKEN)
    } tokens`,
    `Called: ${called.join(", ") || "no tool"}`,
    ...findingLines(findings),
    verdict,
  ].join("\n");
}

export const suiteAudit = defineSuiteOperation({
  name: "suite_audit",
  title: "Audit an MCP server",
  description: "Report schemas that clients reject, missing descriptions, the size of the tool list and noise on " +
    "standard output. It needs no suite, and calls no tool unless asked. Exits 1 on any finding.",
  input: z.strictObject({
    server: z.array(z.string()).min(1).describe("A URL, or after -- a command and its arguments"),
    header: z.array(z.string()).optional().describe('For a URL: "Name: value"; can be repeated'),
    call: z.array(z.string()).optional().describe("Also call TOOL or TOOL=JSON, and check the answer; can be repeated"),
    protocol: z.enum(["auto", "legacy", "modern"]).default("auto").describe("The generation of the protocol"),
    timeout: z.string().default("30s").describe("For connecting, and for each call"),
  }),
  output,
  effect: "runs",
  tool: false,
  async run(input, context): Promise<z.output<typeof output>> {
    const { auditServer } = await import("../../suites/audit/audit.ts");
    return await inProject(context, undefined, {}, async (project) => {
      const audit = await auditServer(project, input);
      return { exit_code: audit.findings.length > 0 ? SUITE_EXIT.failed : SUITE_EXIT.passed, ...audit };
    });
  },
  command: {
    name: "audit",
    summary: "Check a server's tool list against what clients accept",
    positionals: ["server"],
    examples: ["testimony suite audit -- node server.js", "testimony suite audit http://127.0.0.1:8090/mcp"],
    view: (result, style) => painted(describe(result), style),
  },
});
