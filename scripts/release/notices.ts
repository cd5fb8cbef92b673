// The licences of everything in a binary: its runtime, and each package that the program or the report page reaches.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { BUN_VERSION, type Compiler } from "../compilers.ts";
import { DENO, ROOT } from "../shell.ts";

export const NOTICES_FILE = "THIRD-PARTY-NOTICES.txt";

const ENTRY_POINTS = ["main.ts", "src/report/browser/main.ts"];
const LICENCE_FILE = /^(?:(?:un)?licen[cs]e|copying|notice|third.?party)/i;

export interface Package {
  name: string;
  version: string;
  dependencies: string[];
  localPath: string;
}

interface Graph {
  modules: { npmPackage?: string }[];
  npmPackages: Record<string, Package>;
}

function packagesFrom(entryPoint: string): Package[] {
  const args = ["info", "--json", "--quiet", "--node-modules-dir=none", entryPoint];
  const graph: Graph = JSON.parse(execFileSync(DENO, args, { cwd: ROOT, encoding: "utf8", maxBuffer: 2 ** 28 }));
  const reached = new Set(graph.modules.flatMap(({ npmPackage }) => npmPackage ?? []));
  for (const id of reached) for (const dependency of graph.npmPackages[id]?.dependencies ?? []) reached.add(dependency);
  return [...reached].flatMap((id) => graph.npmPackages[id] ?? []);
}

export function bundledPackages(): Package[] {
  const byId = new Map(ENTRY_POINTS.flatMap(packagesFrom).map((found) => [`${found.name} ${found.version}`, found]));
  return [...byId.keys()].sort().flatMap((id) => byId.get(id) ?? []);
}

function packageNotice({ name, version, localPath }: Package): string {
  const read = (file: string): string => readFileSync(path.join(localPath, file), "utf8").trim();
  const { license, author, repository } = JSON.parse(read("package.json"));
  const files = readdirSync(localPath, { withFileTypes: true }).filter((entry) =>
    entry.isFile() && LICENCE_FILE.test(entry.name)
  );
  if (!license && files.length === 0) {
    throw new Error(`${name} ${version} states no licence, so it cannot be released.`);
  }
  const origin = [author?.name ?? author, repository?.url ?? repository].filter(Boolean).join(", ");
  const text = files.map((file) => read(file.name)).join("\n\n") ||
    `The package holds no licence file. It declares the ${license} licence, and is from: ${origin}`;
  return `${name} ${version}${license ? ` (${license})` : ""}\n\n${text}`;
}

function runtimeNotice(compiler: Compiler): string {
  const own = readFileSync(path.join(ROOT, "LICENSE"), "utf8");
  const mitTerms = own.slice(own.indexOf("Permission is hereby granted")).trim();
  if (compiler === "deno") {
    return `The Deno runtime ${Deno.version.deno} (MIT)

It contains V8 (BSD 3-Clause), ICU, SQLite, and Rust crates under their own licences. Its source, which lists them, is at
https://github.com/denoland/deno/tree/v${Deno.version.deno}

Copyright 2018-2026 the Deno authors\n\n${mitTerms}`;
  }
  return `The Bun runtime ${BUN_VERSION} (MIT)

It statically links JavaScriptCore and TinyCC, which are under the LGPL, and other libraries under their own licences.
They are listed, with how to relink Bun against a changed JavaScriptCore, at
https://github.com/oven-sh/bun/blob/main/LICENSE.md
testimony's source builds on such a Bun with \`bun build --compile main.ts\`.

Copyright the Bun authors\n\n${mitTerms}`;
}

export function noticesOf(packages: Package[], compiler: Compiler): string {
  const opening = "This testimony binary contains the following software. The HTML reports that it writes contain " +
    "uplot and\npart of diff.";
  return `${[opening, runtimeNotice(compiler), ...packages.map(packageNotice)].join(`\n\n${"=".repeat(80)}\n\n`)}\n`;
}
