// The command line as plain data, from which the completions and the reference are made.
import type { Command, Option } from "commander";

export interface Flag {
  /** The short form first, where there is one. */
  names: string[];
  /** How the help writes it, with its value. */
  usage: string;
  description: string;
  takesValue: boolean;
  choices?: string[];
  /** A command above this one declares it. */
  inherited: boolean;
}

export interface Outline {
  /** From `testimony` down. */
  words: string[];
  summary: string;
  description: string;
  usage: string;
  flags: Flag[];
  positionals: { name: string; description: string; choices?: string[]; variadic: boolean }[];
  children: Outline[];
}

function flagOf({ short, long, flags, description, required, argChoices }: Option, inherited: boolean): Flag {
  const names = [short, long].flatMap((name) => name ?? []);
  return { names, usage: flags, description, takesValue: required, choices: argChoices, inherited };
}

export function outlineOf(command: Command, above: string[] = []): Outline {
  const help = command.createHelp();
  const words = [...above, command.name()];
  return {
    words,
    summary: command.summary() || command.description(),
    description: command.description(),
    usage: `${words.join(" ")} ${command.usage()}`,
    flags: [
      ...help.visibleOptions(command).map((option) => flagOf(option, false)),
      ...help.visibleGlobalOptions(command).map((option) => flagOf(option, true)),
    ],
    positionals: command.registeredArguments.map((argument) => ({
      name: argument.name(),
      description: argument.description,
      choices: argument.argChoices,
      variadic: argument.variadic,
    })),
    children: command.commands.map((child) => outlineOf(child, words)),
  };
}

export function everyCommand(outline: Outline): Outline[] {
  return [outline, ...outline.children.flatMap(everyCommand)];
}
