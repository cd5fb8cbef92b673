// The declaration from which an operation's command, help, MCP tool, resource, prompt and reference page derive.
import type { z } from "zod";
import type { Work } from "../model/progress.ts";
import type { Style } from "../system/terminal.ts";

/** Options that hold for a whole command line or a whole server. */
export interface Settings {
  db?: string;
  config?: string;
  /** `KEY=VALUE` pairs. */
  vars?: string[];
  envFile?: string;
  /** Secrets must not be shown. The doors redact every result; an operation that cuts text does so itself first. */
  redact?: boolean;
}

export type SettingName = Exclude<keyof Settings, "redact">;

/** A document is given in pieces, since it may be longer than a string can be. */
export type Document = string | Iterable<string>;

export interface Context extends Work {
  door: "cli" | "mcp";
  /** Relative paths resolve against this, never against the process's own working directory. */
  cwd: string;
  settings: Settings;
  /** The operation must neither start tests nor write. */
  readOnly: boolean;
  /** Set over HTTP: the real path of the folder outside which nothing may be read or written. */
  confinedTo?: string;
  /** Absent where standard input carries the protocol. */
  stdin?: () => AsyncIterable<Uint8Array>;
}

/** `may-run` reads, and starts the tests only where there is nothing to read. */
export type Effect = "reads" | "may-run" | "runs" | "writes";

export type InputSchema = z.ZodObject<z.ZodRawShape, z.core.$strict>;
type Key<Input> = Extract<keyof Input, string>;

export interface CommandSpec<Input, Result> {
  /** The word after `testimony`, or after the toolset's own word. */
  name: string;
  /** One line for the list of commands. */
  summary: string;
  /** Inputs given without a flag, in order. An array takes all that remain. */
  positionals?: Key<Input>[];
  /** Each other input gets its name in kebab case as a flag. This renames, removes or adds one. */
  flags?: Partial<Record<Key<Input>, string | false>>;
  /** Array inputs whose flag also takes `a,b`. Every array's flag can be repeated. */
  commaLists?: Key<Input>[];
  settings?: SettingName[];
  examples: string[];
  /** The text for a person. Control characters in the result are already made visible. */
  view(result: Result, style: Style, input: Input): string | Promise<string>;
  /** A document to print exactly as it is, in place of the view. It must escape what it quotes. */
  document?(result: Result, input: Input): Document | Promise<Document> | undefined;
  /** What `--json` prints, where that is not the result itself. */
  json?(result: Result): unknown;
  /** Text for standard error, printed beside whichever form the result takes. */
  remarks?(result: Result, input: Input): string | undefined;
  exitCode?(result: Result, input: Input): number;
}

export interface Operation<Schema extends InputSchema = InputSchema, Result = unknown> {
  /** The name of the MCP tool. */
  name: string;
  title: string;
  /** What it answers, when to choose it, and its caps. Agents choose tools by this text. */
  description: string;
  /** Flat, because clients reject more: strings, numbers, booleans, string enums and arrays of those. */
  input: Schema;
  output: z.ZodType<Result>;
  effect: Effect;
  /** It may reach beyond this machine. */
  openWorld?: boolean;
  /** False for a command that is no MCP tool. */
  tool?: false;
  /** Inputs that the tool does not offer. */
  cliOnly?: Key<z.output<Schema>>[];
  /** Inputs that name files or folders. Over HTTP these must stay inside the served folder. */
  paths?: Key<z.output<Schema>>[];
  /**
   * Marks long work, which gives the tool `wait_seconds`. Returns a stamp of the state that the work depends on:
   * a repeated call joins the work in progress only while that stamp is the same. `atRest` asks for one that also
   * covers what the work itself may write, to guard a result that waits to be fetched.
   */
  stamp?(input: z.output<Schema>, context: Context, atRest: boolean): Promise<string>;
  /** Imports what it needs when called, so that listing the tools loads no feature. */
  run(input: z.output<Schema>, context: Context): Promise<Result>;
  command?: CommandSpec<z.output<Schema>, Result>;
}

/** Checks a declaration against its own schemas, then forgets their types so that operations fit in one list. */
export function defineOperation<Schema extends InputSchema, Result>(operation: Operation<Schema, Result>): Operation {
  return operation as unknown as Operation;
}
