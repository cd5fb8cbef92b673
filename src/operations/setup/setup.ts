import { z } from "zod";
import { CLIENT_NAMES, CLIENTS } from "../../setup/clients.ts";
import type { Change } from "../../setup/connect.ts";
import { defineOperation, type Operation } from "../operation.ts";
import { projectPath } from "../parameters.ts";

const changeShape = z.object({
  what: z.enum(["server", "skill"]),
  file: z.string(),
  action: z.enum(["created", "updated", "unchanged"]),
}) satisfies z.ZodType<Change>;

const SENTENCES = {
  server: { created: "Added the server to", updated: "Wrote the server to", unchanged: "The server is already in" },
  skill: { created: "Installed the skill as", updated: "Updated the skill in", unchanged: "The skill is current in" },
};

export const setup: Operation = defineOperation({
  name: "setup",
  title: "Connect a coding agent",
  description: "Adds testimony, by its absolute path, to an MCP client's config in a project. Everything else in the " +
    "file stays, comments included, and repeating the command changes nothing.",
  input: z.strictObject({
    client: z.enum(CLIENT_NAMES).describe("The client"),
    path: projectPath,
    skill: z.boolean().default(false).describe("Also install SKILL.md, which teaches an agent the commands"),
    skill_only: z.boolean().default(false).describe("Install SKILL.md, and no server"),
    print: z.boolean().default(false).describe("Write nothing: print the server's entry, or the skill if asked for"),
  }),
  output: z.object({
    client: z.enum(CLIENT_NAMES),
    changes: z.array(changeShape),
    text: z.string().optional().describe("What --print prints"),
  }),
  effect: "writes",
  tool: false,
  async run({ client: name, path, skill, skill_only, print }, { cwd }) {
    const connect = await import("../../setup/connect.ts");
    const client = CLIENTS[name];
    const folder = await connect.projectFolder(path, cwd);
    const changes: Change[] = [];
    if (print) {
      const text = skill || skill_only ? connect.SKILL : await connect.serverText(client, folder);
      return { client: name, changes, text };
    }
    if (!skill_only) changes.push(await connect.addServer(client, folder));
    if (skill || skill_only) changes.push(await connect.addSkill(client, folder));
    return { client: name, changes };
  },
  command: {
    name: "setup",
    summary: "Connect Claude Code, Codex, Cursor, VS Code or Gemini CLI",
    positionals: ["client"],
    examples: ["testimony setup claude", "testimony setup codex --skill", "testimony setup vscode --print"],
    document: ({ text }) => text,
    view({ client, changes }, style) {
      const lines = changes.map(({ what, file, action }) => `${SENTENCES[what][action]} ${style.link(file, file)}`);
      const isNew = changes.some(({ what, action }) => what === "server" && action !== "unchanged");
      return [...lines, ...isNew ? [CLIENTS[client].next] : []].join("\n");
    },
  },
});
