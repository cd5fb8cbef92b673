import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { environmentFolder } from "../../scripts/python-environments.ts";

export type Files = Record<string, string | Uint8Array>;

/** Strips the indentation that a template literal has in the test's source. */
export function dedent(text: string) {
  const lines = text.replace(/^\n/, "").trimEnd().split("\n");
  const margin = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return `${lines.map((line) => line.slice(margin)).join("\n")}\n`;
}

/** A temporary folder. Use as `using folder = makeFolder({ "a.txt": "text" })`. */
export function makeFolder(files: Files = {}) {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "testimony-test-")));
  const folder = {
    root,
    path: (...parts: string[]) => path.join(root, ...parts),
    read: (file: string) => readFileSync(path.join(root, file), "utf8"),
    write(more: Files) {
      for (const [file, content] of Object.entries(more)) {
        mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
        writeFileSync(path.join(root, file), content);
      }
    },
    git(...args: string[]) {
      const identity = [
        "-c",
        "user.name=tests",
        "-c",
        "user.email=tests@example.invalid",
        "-c",
        "commit.gpgsign=false",
      ];
      return execFileSync("git", [...identity, ...args], { cwd: root, encoding: "utf8", stdio: "pipe" }).trim();
    },
    [Symbol.dispose]: () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }),
  };
  folder.write(files);
  return folder;
}

/** A temporary project whose `.venv` is one of the environments pinned in fixtures/python. */
export function makeProject(files: Files, environment = "pytest9") {
  const folder = makeFolder(files);
  symlinkSync(environmentFolder(environment), folder.path(".venv"), "junction");
  return folder;
}
