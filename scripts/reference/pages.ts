// One page for each command or tool, and their index.
import { everyCommand, type Flag, type Outline, outlineOf } from "../../src/cli/outline.ts";
import { buildProgram } from "../../src/cli/program.ts";
import { TOOLSETS } from "../../src/operations/catalogue.ts";
import type { Effect, Operation } from "../../src/operations/operation.ts";
import { inputSchemaOf, outputSchemaOf } from "../../src/operations/tool-contract.ts";
import { fieldRows } from "./fields.ts";
import { code, prose, section, shellBlock, table } from "./markdown.ts";

interface Subject {
  heading: string;
  command?: Outline;
  operation?: Operation;
}

const GENERATED = "<!-- Written by `deno task reference` from the operations. Do not edit. -->";
const EFFECTS: Record<Effect, string> = {
  "reads": "It only reads.",
  "may-run": "It reads, and starts the tests only where there is nothing to read.",
  "runs": "It starts other programs, so `--read-only` leaves it out.",
  "writes": "It writes files, so `--read-only` leaves it out.",
};

function subjectsOf(program: Outline): Subject[] {
  const commands = new Map(everyCommand(program).map((command) => [command.words.slice(1).join(" "), command]));
  const subjects: Subject[] = TOOLSETS.flatMap(({ name, group, operations }) =>
    operations.map((operation) => {
      const words = [group?.name ?? [], operation.command?.name ?? "?"].flat().join(" ");
      return { heading: name, operation, command: commands.get(words) };
    })
  );
  const others = commands.values()
    .filter((command) => command.children.length === 0 && !subjects.some((subject) => subject.command === command));
  return [...subjects, ...others.map((command) => ({ heading: "servers and shells", command }))];
}

function toolName({ operation }: Subject): string | undefined {
  return operation?.tool === false ? undefined : operation?.name;
}

function fileOf({ command, operation }: Subject): string {
  return `${command?.words.slice(1).join("-") ?? operation?.name.replaceAll("_", "-")}.md`;
}

function flagRows(flags: Flag[]): string[][] {
  return flags.map(({ usage, description }) => [code(usage), prose(description)]);
}

function commandLine({ usage, positionals, flags }: Outline, program: Outline): string[] {
  const own = flags.filter((flag) => !program.flags.some(({ usage }) => usage === flag.usage));
  const operands = positionals.map(({ name, description }) => [code(name), prose(description)]);
  return [...shellBlock([usage]), ...table(["Argument or flag", "Meaning"], [...operands, ...flagRows(own)])];
}

function tool(operation: Operation, toolset: string): string[] {
  const rows = fieldRows(inputSchemaOf(operation)).map(({ path, type, required, fallback, description }) => {
    const given = required ? "required" : fallback === undefined ? "" : code(JSON.stringify(fallback));
    return [code(path), type, given, prose(description)];
  });
  return [
    `${code(operation.name)} is in the ${toolset} toolset. ${EFFECTS[operation.effect]}`,
    ...table(["Argument", "Type", "Default", "Meaning"], rows),
  ];
}

function result(operation: Operation): string[] {
  const rows = fieldRows(outputSchemaOf(operation))
    .map((
      { path, type, required, description },
    ) => [code(path), required ? type : `${type} (optional)`, prose(description)]);
  const differs = operation.command?.json ? ["On the command line, `--json` prints this in another shape."] : [];
  return [...table(["Field", "Type", "Meaning"], rows), ...differs];
}

function pageOf(subject: Subject, program: Outline): string[] {
  const { command, operation, heading } = subject;
  return [
    `# ${command?.words.join(" ") ?? operation?.name}`,
    prose(operation?.description ?? `${command?.description}.`),
    ...section("Command", command ? commandLine(command, program) : []),
    ...section("Examples", shellBlock(operation?.command?.examples ?? [])),
    ...section("MCP tool", operation && toolName(subject) ? tool(operation, heading) : []),
    ...section("Result", operation ? result(operation) : []),
    "[All commands and tools](README.md)",
  ];
}

function indexRow(subject: Subject): string[] {
  const link = (name?: string): string => name ? `[${code(name)}](${fileOf(subject)})` : "";
  const summary = subject.command?.summary ?? subject.operation?.title ?? "";
  return [link(subject.command?.words.slice(1).join(" ")), link(toolName(subject)), prose(summary)];
}

function indexOf(subjects: Subject[], program: Outline): string[] {
  return [
    "# Reference",
    ...[...Map.groupBy(subjects, ({ heading }) => heading)].flatMap(([heading, group]) =>
      section(
        heading.replace(/^./, (first) => first.toUpperCase()),
        table(["Command", "MCP tool", "Purpose"], group.map(indexRow)),
      )
    ),
    ...section("Flags of every command", table(["Flag", "Meaning"], flagRows(program.flags))),
  ];
}

/** By file name. */
export function referencePages(): Map<string, string> {
  const program = outlineOf(buildProgram({ signal: new AbortController().signal, exitCode: 0 }));
  const subjects = subjectsOf(program);
  const text = (blocks: string[]): string => `${[GENERATED, ...blocks].join("\n\n")}\n`;
  return new Map([
    ["README.md", text(indexOf(subjects, program))],
    ...subjects.map((subject): [string, string] => [fileOf(subject), text(pageOf(subject, program))]),
  ]);
}
