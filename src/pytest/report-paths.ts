// Where a project's own pytest runs leave their reports.
import path from "node:path";
import process from "node:process";
import { expandHome, readTextOrNull } from "../system/files.ts";
import type { Environment } from "../system/process.ts";
import { wordsOf } from "./config.ts";
import { parseIni } from "./ini.ts";
import type { Project } from "./project.ts";

/** In the order in which they are tried. */
const REPORTS = [
  { flags: ["--json-report-file"], usual: ".report.json" },
  { flags: ["--junitxml", "--junit-xml"], usual: "junit.xml" },
  { flags: ["--report-log"] },
];

/** As in pytest, the last of several values wins. */
function optionValue(args: string[], flags: string[]): string | undefined {
  const values = args.map((arg, index) => {
    if (flags.includes(arg)) return args[index + 1];
    return flags.some((flag) => arg.startsWith(`${flag}=`)) ? arg.slice(arg.indexOf("=") + 1) : undefined;
  });
  return values.findLast(Boolean);
}

function expanded(file: string, environment: Environment): string {
  return expandHome(file).replace(
    /\$(\w+)|\$\{(\w+)\}/g,
    (whole, bare, braced) => environment[bare ?? braced] ?? whole,
  );
}

async function toxArguments(root: string): Promise<string[]> {
  try {
    const commands = parseIni(await readTextOrNull(path.join(root, "tox.ini")) ?? "").get("testenv")?.get("commands");
    const line = commands?.replaceAll("\\\n", " ").split("\n").find((command) => /(?:^|-m )pytest\b/.test(command));
    return wordsOf(line?.replace(/\{(?:toxinidir|tox_root)\}/g, ".").replaceAll("{/}", "/").replace(/\{[^{}]*\}/g, ""));
  } catch {
    // pytest does not read tox's commands either, so a fault in them is no reason to stop.
    return [];
  }
}

/** Absolute paths, whether or not they exist: each kind's configured path, then its usual one. */
export async function reportPaths({ root, folder, config, settings }: Project): Promise<string[]> {
  const configName = path.basename(config?.file ?? "");
  const decidedBeforeTox = Boolean(config?.addopts.length) && configName !== "tox.ini" && configName !== "setup.cfg";
  const own = [...config?.addopts ?? [], ...settings.args];
  const tox = decidedBeforeTox ? [] : await toxArguments(root);
  const argumentLists = configName === "setup.cfg" ? [tox, own] : [own, tox];
  const environment = { ...process.env, ...settings.env };

  const paths = REPORTS.flatMap(({ flags, usual }) => [
    ...argumentLists.flatMap((args) => optionValue(args, flags) ?? [])
      .map((file) => path.resolve(root, expanded(file, environment))),
    ...usual ? [path.join(folder, usual), path.join(root, usual)] : [],
  ]);
  return [...new Set(paths)];
}
