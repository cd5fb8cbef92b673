// Where each MCP client keeps a project's servers and skills.

export const CLIENT_NAMES = ["claude", "codex", "cursor", "vscode", "gemini"] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];

export interface Client {
  title: string;
  /** Relative to the project, like `skills`. */
  file: string;
  /** The top-level key that holds the servers by name. */
  key: string;
  /** What an entry needs beside its command. */
  extras?: Record<string, string>;
  /** It may start a server outside the project's folder. */
  needsCwd?: boolean;
  skills: string;
  /** What the user does next. */
  next: string;
}

export const SERVER_NAME = "testimony";

export const CLIENTS: Record<ClientName, Client> = {
  claude: {
    title: "Claude Code",
    file: ".mcp.json",
    key: "mcpServers",
    skills: ".claude/skills",
    next: "Start Claude Code in this folder, and approve the server when it asks.",
  },
  codex: {
    title: "Codex",
    file: ".codex/config.toml",
    key: "mcp_servers",
    skills: ".agents/skills",
    next: "Start Codex in this folder. It reads the file only in a project that you have marked as trusted.",
  },
  cursor: {
    title: "Cursor",
    file: ".cursor/mcp.json",
    key: "mcpServers",
    needsCwd: true,
    skills: ".cursor/skills",
    next: "Open this folder in Cursor, and enable the server in its MCP settings.",
  },
  vscode: {
    title: "VS Code",
    file: ".vscode/mcp.json",
    key: "servers",
    extras: { type: "stdio" },
    skills: ".github/skills",
    next: 'Open this folder in VS Code, and start the server from "MCP: List Servers".',
  },
  gemini: {
    title: "Gemini CLI",
    file: ".gemini/settings.json",
    key: "mcpServers",
    skills: ".gemini/skills",
    next: "Start Gemini CLI in this folder. /mcp lists the server.",
  },
};
