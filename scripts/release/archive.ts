import { zipSync } from "fflate";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import process from "node:process";
import type { Platform } from "../platforms.ts";
import { mustRun } from "../shell.ts";

export interface Archive {
  platform: Platform;
  name: string;
  sha256: string;
}

export function archiveName({ os, cpu }: Platform, version: string): string {
  return `testimony-${version}-${os}-${cpu}.${os === "windows" ? "zip" : "tar.gz"}`;
}

/** Packs the files of a folder, with no folder around them. */
export function pack(contents: string, platform: Platform, version: string, destination: string): Archive {
  const name = archiveName(platform, version);
  const file = path.join(destination, name);
  const members = readdirSync(contents).sort();
  if (platform.os === "windows") {
    writeFileSync(
      file,
      zipSync(Object.fromEntries(members.map((member) => [member, readFileSync(path.join(contents, member))]))),
    );
  } else {
    // Otherwise the archive would name the builder's account, and macOS would add its ._ files.
    const env = { ...process.env, COPYFILE_DISABLE: "1" };
    mustRun("tar", ["-czf", file, "--owner=0", "--group=0", "--numeric-owner", ...members], { cwd: contents, env });
  }
  return { platform, name, sha256: createHash("sha256").update(readFileSync(file)).digest("hex") };
}
