// From an operation's inputs to command-line arguments and flags, and from their parsed values back.
import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { ExpectedError } from "../model/errors.ts";
import { type Field, fieldsOf } from "../operations/fields.ts";
import { parseInput } from "../operations/input.ts";
import type { CommandSpec, Operation, SettingName, Settings } from "../operations/operation.ts";

type Values = Record<string, unknown>;
export type Spec = CommandSpec<Values, unknown>;

function kebabCase(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`).replaceAll("_", "-");
}

function flagOf(key: string, spec: Spec): string | false {
  return spec.flags?.[key] ?? (spec.positionals?.includes(key) ? false : kebabCase(key));
}

function toNumber(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

/** A second value would silently replace the first. */
export function once<T>(convert: (text: string) => T): (text: string, earlier: T | undefined) => T {
  return (text, earlier) => {
    if (earlier !== undefined) throw new InvalidArgumentError("The flag is given twice; give it once.");
    return convert(text);
  };
}

export function collect(split: boolean): (text: string, earlier: string[] | undefined) => string[] {
  return (text, earlier = []) => [...earlier, ...(split ? text.split(",").map((item) => item.trim()) : [text])];
}

function helpFor({ description, choices, fallback, type, list }: Field): string {
  const notes = [
    choices && `one of: ${choices.join(", ")}`,
    type !== "boolean" && !list && fallback !== undefined && `default: ${fallback}`,
  ].filter(Boolean);
  return notes.length > 0 ? `${description} (${notes.join("; ")})` : description;
}

function optionFor(field: Field, flag: string, spec: Spec, isPath: boolean): Option {
  if (field.type === "boolean") return new Option(`--${flag}`, helpFor(field));
  const option = new Option(
    `${flag.length === 1 ? "-" : "--"}${flag} <${field.type === "number" ? "n" : isPath ? "path" : "value"}>`,
    helpFor(field),
  );
  // The schema checks the choices. They are set here for shell completion.
  option.argChoices = field.choices;
  if (field.list) return option.argParser(collect(spec.commaLists?.includes(field.key) ?? false));
  return option.argParser(once<unknown>(field.type === "number" ? toNumber : String));
}

/** Declares an operation's inputs on a command. The function it returns reads them once the command line is parsed. */
export function declareInputs(command: Command, operation: Operation, spec: Spec): () => Values {
  const fields = fieldsOf(operation.input);
  const positionals = (spec.positionals ?? []).flatMap((key) => fields.filter((field) => field.key === key));
  for (const field of positionals) {
    const name = kebabCase(field.key) + (field.list ? "..." : "");
    const required = field.required && !flagOf(field.key, spec);
    const argument = new Argument(required ? `<${name}>` : `[${name}]`, helpFor(field));
    argument.argChoices = field.choices;
    command.addArgument(argument);
  }
  const options = new Map<string, Option>();
  for (const field of fields) {
    const flag = flagOf(field.key, spec);
    if (flag) options.set(field.key, optionFor(field, flag, spec, operation.paths?.includes(field.key) ?? false));
  }
  for (const option of options.values()) command.addOption(option);

  return () => {
    const values: Values = {};
    for (const [key, option] of options) values[key] = command.getOptionValue(option.attributeName());
    for (const [index, { key }] of positionals.entries()) {
      const value: unknown = command.processedArgs[index];
      if (value === undefined || (Array.isArray(value) && value.length === 0)) continue;
      if (values[key] !== undefined) {
        throw new ExpectedError(
          "UsageError",
          `Give ${key} as an argument or as ${options.get(key)?.flags.split(" ")[0]}, not both.`,
        );
      }
      values[key] = value;
    }
    return parseInput(
      operation.input,
      values,
      (key) => options.get(key)?.flags.split(" ")[0] ?? kebabCase(key).toUpperCase(),
    );
  };
}

const SETTING_OPTIONS: Record<SettingName, () => Option> = {
  db: () =>
    new Option(
      "--db <db>",
      "The ledger: a SQLite file or a postgres:// URL (default: TESTIMONY_DB, else .testimony/ledger.db)",
    )
      .argParser(once(String)),
  config: () => new Option("--config <file>", "The project file (default: testimony.yaml)").argParser(once(String)),
  vars: () => new Option("--var <key=value>", "Set a suite variable; can be repeated").argParser(collect(false)),
  envFile: () => new Option("--env-file <file>", "Read variables for suites from a file").argParser(once(String)),
};

export function declareSettings(command: Command, names: SettingName[]): void {
  for (const name of names) command.addOption(SETTING_OPTIONS[name]());
}

export function settingsOf(command: Command): Settings {
  const options = command.optsWithGlobals<Omit<Settings, "vars"> & { var?: string[] }>();
  return {
    db: options.db,
    config: options.config,
    vars: options.var,
    envFile: options.envFile,
    redact: options.redact,
  };
}
