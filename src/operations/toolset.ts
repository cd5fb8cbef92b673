import type { Context, Operation, SettingName } from "./operation.ts";

export interface ResourceDescription {
  name: string;
  description: string;
  mimeType?: string;
}

export interface Resources {
  fixed: (ResourceDescription & { uri: string })[];
  templates: (ResourceDescription & { uriTemplate: string })[];
  /** Gives undefined for a URI that belongs to someone else. Old URI schemes are already renamed. */
  read(uri: string, context: Context): Promise<{ mimeType: string; text: string } | undefined>;
}

export interface Prompt {
  name: string;
  description: string;
  arguments: { name: string; description: string; required: boolean }[];
  text(values: Record<string, string>): string;
}

/** Puts a toolset's commands under one word, as in `testimony ledger runs`. */
export interface CommandGroup {
  name: string;
  summary: string;
  settings: SettingName[];
  /** The subcommand that serves this toolset alone. */
  serveCommand: string;
  /** The exit code of every error, where the replaced tool had a single one. */
  errorExitCode?: number;
  jsonUnlessTerminal?: boolean;
}

export interface Toolset {
  name: string;
  operations: Operation[];
  group?: CommandGroup;
  resources?: Resources;
  prompts?: Prompt[];
  /** Each tool also gets a `<name>_prompt`. */
  promptPerTool?: boolean;
}
