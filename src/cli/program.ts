import { Command } from "commander";
import { VERSION } from "../model/version.ts";
import { TOOLSETS } from "../operations/catalogue.ts";
import type { Toolset } from "../operations/toolset.ts";
import { addCommand, examplesHelp } from "./command.ts";
import { addCompletionsCommand } from "./completions.ts";
import { declareSettings } from "./flags.ts";
import { printRemark } from "./output.ts";
import { addServeCommand } from "./serve-command.ts";

/** What the commands of one command line share. */
export interface Invocation {
  signal: AbortSignal;
  exitCode: number;
}

const EXIT_CODES_HELP = `
Exit codes:
  0 good   1 tests failed, or a negative verdict   2 bad usage or input   3 no trustworthy answer`;

function addToolset(program: Command, toolset: Toolset, invocation: Invocation): void {
  const { group } = toolset;
  const parent = group ? program.command(group.name).description(group.summary) : program;
  for (const operation of toolset.operations) addCommand(parent, operation, invocation, group);
  if (!group) return;
  declareSettings(parent, group.settings);
  addServeCommand(parent, invocation, toolset);
}

export function buildProgram(invocation: Invocation): Command {
  const program = new Command("testimony")
    .description("The truth about your tests: what failed, why, since when, and whether it is really fixed.")
    .version(VERSION, "--version", "Print the version")
    .option("-v, --verbose", "Log to standard error")
    .option("--redact", "Remove secrets from what is printed or served")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("(add --help for usage)")
    .configureOutput({ outputError: printRemark })
    .exitOverride();
  for (const toolset of TOOLSETS) addToolset(program, toolset, invocation);
  addServeCommand(program, invocation);
  addCompletionsCommand(program);
  const examples = ["testimony triage", "testimony show test_total", "testimony diff base.xml head.xml"];
  return program.addHelpText("after", `${examplesHelp(examples)}\n${EXIT_CODES_HELP}`);
}
