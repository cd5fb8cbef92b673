import { everyCommand, type Flag, type Outline } from "../outline.ts";

function quoted(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}

function flagRule({ names, description, takesValue, choices }: Flag): string {
  const spellings = names.map((name) => name.startsWith("--") ? `-l ${name.slice(2)}` : `-s ${name.slice(1)}`);
  const value = choices ? [`-x -a ${quoted(choices.join(" "))}`] : takesValue ? ["-r -F"] : [];
  return [...spellings, ...value, `-d ${quoted(description)}`].join(" ");
}

function rulesFor({ words, flags, positionals, children }: Outline): string[] {
  const choices = positionals[0]?.choices;
  return [
    ...positionals.length === 0 ? ["-f"] : [],
    ...choices ? [`-f -a ${quoted(choices.join(" "))}`] : [],
    ...children.map((child) => `-a ${child.words.at(-1)} -d ${quoted(child.summary)}`),
    ...flags.map(flagRule),
  ].map((rule) => `complete -c testimony -n '__testimony_is ${words.join(" ")}' ${rule}`);
}

export function completionScript(program: Outline): string {
  const commands = everyCommand(program);
  return `# fish completion for testimony
function __testimony_is
    set -l found testimony
    for word in (commandline -opc)[2..-1]
        if contains -- "$found $word" ${commands.slice(1).map(({ words }) => quoted(words.join(" "))).join(" ")}
            set found "$found $word"
        end
    end
    test "$found" = "$argv"
end

${commands.flatMap(rulesFor).join("\n")}
`;
}
