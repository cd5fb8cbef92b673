// One operation as one command: parse, run, print, exit code.
import type { Command } from "commander";
import process from "node:process";
import { EXIT } from "../model/errors.ts";
import type { Context, Operation } from "../operations/operation.ts";
import { perform } from "../operations/perform.ts";
import type { CommandGroup } from "../operations/toolset.ts";
import { defuseCiCommands, styleFor } from "../system/terminal.ts";
import { declareInputs, declareSettings, settingsOf, type Spec } from "./flags.ts";
import { jsonPieces, print, printable, printRemark } from "./output.ts";
import type { Invocation } from "./program.ts";
import { progressLine } from "./progress-line.ts";

export function examplesHelp(examples: string[]): string {
  return `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`;
}

export function loggerFor(command: Command): (message: string) => void {
  return command.optsWithGlobals().verbose ? printRemark : () => {};
}

async function render(
  result: unknown,
  input: Record<string, unknown>,
  spec: Spec,
  { json, group }: { json: boolean; group?: CommandGroup },
): Promise<string | Iterable<string>> {
  const document = json ? undefined : await spec.document?.(result, input);
  if (document !== undefined) return document;
  if (json || (group?.jsonUnlessTerminal && !process.stdout.isTTY)) {
    const value = spec.json ? spec.json(result) : result;
    return group?.jsonUnlessTerminal ? JSON.stringify(value, null, 2) : jsonPieces(value);
  }
  return defuseCiCommands(await spec.view(printable(result), styleFor(process.stdout), input));
}

export function addCommand(parent: Command, operation: Operation, invocation: Invocation, group?: CommandGroup): void {
  const spec = operation.command;
  if (!spec) return;
  const command = parent.command(spec.name).summary(spec.summary).description(operation.description);
  const readInput = declareInputs(command, operation, spec);
  declareSettings(command, spec.settings ?? []);
  command.option("--json", "Print the result as JSON").addHelpText("after", examplesHelp(spec.examples));

  command.action(async () => {
    const input = readInput();
    const progress = progressLine();
    const context: Context = {
      door: "cli",
      cwd: process.cwd(),
      settings: settingsOf(command),
      readOnly: false,
      signal: invocation.signal,
      stdin: () => process.stdin,
      progress: progress.update,
      log: loggerFor(command),
    };
    const result = await perform(operation, input, context).finally(progress.clear);
    const remarks = spec.remarks?.(result, input);
    if (remarks) printRemark(remarks);
    await print(await render(result, input, spec, { json: command.opts().json === true, group }));
    invocation.exitCode = spec.exitCode?.(result, input) ?? EXIT.good;
  });
}
