import { everyCommand, type Flag, type Outline } from "../outline.ts";

function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

function action(choices?: string[]): string {
  return choices ? `(${choices.join(" ")})` : "_files";
}

function flagSpecs({ names, description, takesValue, choices }: Flag): string[] {
  const help = `[${description.replace(/[[\]:\\]/g, "\\$&")}]`;
  return names.map((name) =>
    takesValue ? `*${name}${name.startsWith("--") ? "=" : "+"}${help}:value:${action(choices)}` : name + help
  );
}

function functionFor({ words, flags, positionals, children }: Outline): string {
  const name = `_${words.join("_")}`;
  const operands = children.length > 0
    ? ["1:command:->command", "*::argument:->argument"]
    : positionals.map(({ name, choices, variadic }) => `${variadic ? "*" : ""}:${name}:${action(choices)}`);
  const specs = [...flags.flatMap(flagSpecs), ...operands].map(quoted).join(" \\\n    ");
  if (children.length === 0) return `${name}() {\n  _arguments -S \\\n    ${specs}\n}\n`;
  return `${name}() {
  local curcontext="$curcontext" state state_descr line
  local -A opt_args
  local -a subcommands=(
    ${children.map((child) => quoted(`${child.words.at(-1)}:${child.summary}`)).join("\n    ")}
  )
  _arguments -C \\
    ${specs} && return
  case $state in
    command) _describe command subcommands ;;
    argument) (( $+functions[${name}_$words[1]] )) && ${name}_$words[1] ;;
  esac
}
`;
}

export function completionScript(program: Outline): string {
  return `#compdef testimony

${everyCommand(program).map(functionFor).join("\n")}
# The file works both from a folder on fpath and when it is sourced.
if [[ $funcstack[1] == _testimony ]]; then
  _testimony "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }
  compdef _testimony testimony
fi
`;
}
