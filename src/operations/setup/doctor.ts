import { z } from "zod";
import { EXIT } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { VERSION } from "../../model/version.ts";
import { type Check, CHECK_STATUSES } from "../../setup/doctor/check.ts";
import type { Style } from "../../system/terminal.ts";
import { defineOperation, type Operation } from "../operation.ts";
import { interpreter, projectPath } from "../parameters.ts";
import { indent } from "../text.ts";

const checkShape = z.object({
  name: z.string().describe("config, interpreter, pytest, reports, git, ledger, clients or a client's name"),
  status: z.enum(CHECK_STATUSES).describe("A note is optional, a warning limits a command, a problem stops one"),
  detail: z.string(),
  fix: z.string().nullable().describe("How to mend it"),
}) satisfies z.ZodType<Check>;

const COLOURS = { ok: "green", note: "dim", warning: "yellow", problem: "red" } as const;
const WIDTH = { status: 9, name: 13 };

function checkText({ name, status, detail, fix }: Check, style: Style): string {
  const text = indent(fix ? `${detail}\n${style.cyan("fix:")} ${fix}` : detail, " ".repeat(WIDTH.status + WIDTH.name));
  return style[COLOURS[status]](status.padEnd(WIDTH.status)) + name.padEnd(WIDTH.name) + text.trimStart();
}

export const doctor: Operation = defineOperation({
  name: "doctor",
  title: "Check a project's set-up",
  description: "Checks the config, interpreter, pytest, saved reports, git, the ledger and MCP client configs, and " +
    "says how to mend each. It runs no test and changes nothing. Exits 1 if it finds a problem.",
  input: z.strictObject({ path: projectPath, interpreter }),
  output: z.object({
    verdict: z.enum(["READY", "NOT_READY"]),
    version: z.string(),
    root: z.string(),
    checks: z.array(checkShape),
  }),
  effect: "reads",
  tool: false,
  async run(input, context) {
    const { examine } = await import("../../setup/doctor/examine.ts");
    const { programPath } = await import("../../pytest/settings.ts");
    const { checkLedger } = await import("./check-ledger.ts");
    const python = input.interpreter && programPath(input.interpreter, context.cwd);
    const { root, checks } = await examine(input.path, python, context);
    checks.push(await checkLedger(input.path && !context.settings.db ? { ...context, cwd: root } : context));
    const isReady = checks.every(({ status }) => status !== "problem");
    return { verdict: isReady ? "READY" as const : "NOT_READY" as const, version: VERSION, root, checks };
  },
  command: {
    name: "doctor",
    summary: "Check a project's set-up, and say how to mend it",
    positionals: ["path"],
    flags: { path: "path" },
    settings: ["db"],
    examples: ["testimony doctor", "testimony doctor services/api --json"],
    view({ verdict, version, root, checks }, style) {
      const count = (wanted: string): string => plural(checks.filter(({ status }) => status === wanted).length, wanted);
      const paint = verdict === "READY" ? style.green : style.red;
      const summary = `${style.bold(paint(verdict))}: ${count("problem")}, ${count("warning")}`;
      const heading = `${summary} in ${root} ${style.dim(`(testimony ${version})`)}`;
      return [heading, "", ...checks.map((check) => checkText(check, style)), "", summary].join("\n");
    },
    exitCode: ({ verdict }) => verdict === "READY" ? EXIT.good : EXIT.negative,
  },
});
