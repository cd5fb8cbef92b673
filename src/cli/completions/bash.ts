// Written for bash 3.2, which macOS ships, and without the bash-completion package.
import { everyCommand, type Outline } from "../outline.ts";

function valueCases({ words, flags }: Outline): string[] {
  const groups = Map.groupBy(flags.filter(({ takesValue }) => takesValue), ({ choices }) => choices?.join(" ") ?? "");
  return [...groups].map(([choices, group]) => {
    const patterns = group.flatMap(({ names }) => names).map((name) => `'${words.join(" ")} ${name}'`);
    return `    ${patterns.join(" | ")}) words='${choices}' flags='' ;;`;
  });
}

function commandCase({ words, flags, positionals, children }: Outline): string {
  const next = [...children.map((child) => child.words.at(-1)), ...positionals[0]?.choices ?? []];
  return `    '${words.join(" ")} '*) words='${next.join(" ")}' flags='${
    flags.flatMap(({ names }) => names).join(" ")
  }' ;;`;
}

export function completionScript(program: Outline): string {
  const commands = everyCommand(program);
  return `# bash completion for testimony. Where it offers nothing, bash completes file names.
_testimony() {
  local current="\${COMP_WORDS[COMP_CWORD]}" command=testimony previous='' word words flags index
  COMPREPLY=()
  for ((index = 1; index < COMP_CWORD; index++)); do
    word="\${COMP_WORDS[index]}"
    case "$command $word" in
      *' --') return ;;
      ${commands.slice(1).map(({ words }) => `'${words.join(" ")}'`).join(" | ")}) command="$command $word" ;;
      *' -'*) previous="$word" ;;
      *' =') ;;
      *) previous='' ;;
    esac
  done
  # bash splits --flag=value into three words.
  if [[ "$current" == = ]]; then current=''; fi
  case "$command $previous" in
${[...commands.flatMap(valueCases), ...commands.toReversed().map(commandCase)].join("\n")}
  esac
  if [[ "$current" == -* ]]; then words="$flags"; fi
  for word in $words; do
    if [[ "$word" == "$current"* ]]; then COMPREPLY+=("$word"); fi
  done
}
complete -o default -F _testimony testimony
`;
}
