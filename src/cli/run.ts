import { CommanderError } from "commander";
import { EXIT, isExpected } from "../model/errors.ts";
import { TOOLSETS } from "../operations/catalogue.ts";
import { cleared } from "../operations/perform.ts";
import { settingsOf } from "./flags.ts";
import { interruption } from "./interruption.ts";
import { exitWhenPipeCloses, printRemark } from "./output.ts";
import { buildProgram, type Invocation } from "./program.ts";

/** Runs one command line and returns its exit code. */
export async function runCommandLine(args: string[]): Promise<number> {
  exitWhenPipeCloses();
  const { signal, exitCode: interruptedCode } = interruption();
  const invocation: Invocation = { signal, exitCode: EXIT.good };
  const program = buildProgram(invocation);
  try {
    await program.parseAsync(args, { from: "user" });
    return invocation.exitCode;
  } catch (error) {
    const word = args.find((arg) => !arg.startsWith("-"));
    const groupCode = TOOLSETS.find(({ group }) => group?.name === word)?.group?.errorExitCode;
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.good : groupCode ?? EXIT.badInput;
    if (isExpected(error)) {
      printRemark(`error: ${error.name}: ${await cleared(error.message, settingsOf(program))}`);
      return interruptedCode() ?? groupCode ?? error.exitCode;
    }
    printRemark(
      `error: testimony failed unexpectedly, which is a bug.\n${error instanceof Error ? error.stack : error}`,
    );
    return groupCode ?? EXIT.noAnswer;
  }
}
