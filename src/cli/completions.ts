import { Argument, type Command } from "commander";
import { examplesHelp } from "./command.ts";
import { print } from "./output.ts";

const SCRIPTS = {
  bash: () => import("./completions/bash.ts"),
  zsh: () => import("./completions/zsh.ts"),
  fish: () => import("./completions/fish.ts"),
};

const EXAMPLES = [
  `echo 'eval "$(testimony completions bash)"' >> ~/.bashrc`,
  `echo 'eval "$(testimony completions zsh)"' >> ~/.zshrc`,
  "echo 'testimony completions fish | source' >> ~/.config/fish/config.fish",
];

export function addCompletionsCommand(program: Command): void {
  program.command("completions")
    .description("Print a shell's completion script")
    .addArgument(new Argument("<shell>", "The shell").choices(Object.keys(SCRIPTS)))
    .addHelpText("after", examplesHelp(EXAMPLES))
    .action(async (shell: keyof typeof SCRIPTS) => {
      const { outlineOf } = await import("./outline.ts");
      const { completionScript } = await SCRIPTS[shell]();
      await print(completionScript(outlineOf(program)));
    });
}
