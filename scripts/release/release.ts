// Writes everything that a release serves to dist/release.
import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { messageOf } from "../../src/model/errors.ts";
import { VERSION } from "../../src/model/version.ts";
import { withTemporaryFolder } from "../../src/system/files.ts";
import { askGit } from "../../src/system/git.ts";
import { compile } from "../compilers.ts";
import { binaryName, NPM_OS, PLATFORMS } from "../platforms.ts";
import { fail, ROOT } from "../shell.ts";
import { type Address, givenAddress, repositoryAddress } from "./address.ts";
import { type Archive, pack } from "./archive.ts";
import { manifestsOf } from "./manifests.ts";
import { bundledPackages, NOTICES_FILE, noticesOf } from "./notices.ts";

const DESTINATION = path.join(ROOT, "dist", "release");

async function findAddress(given?: string): Promise<Address> {
  if (given !== undefined) return givenAddress(given);
  const found = repositoryAddress(VERSION, process.env, await askGit(["remote", "get-url", "origin"], { cwd: ROOT }));
  if (found) return found;
  console.error("There is no --base-url and no GitHub repository, so this release installs only from dist/release.");
  return givenAddress(pathToFileURL(DESTINATION).href);
}

async function buildArchives(choice?: string): Promise<Archive[]> {
  const packages = bundledPackages();
  const archives: Archive[] = [];
  for (const target of PLATFORMS) {
    await withTemporaryFolder(async (contents) => {
      const compiler = await compile({ output: path.join(contents, binaryName(NPM_OS[target.os])), target }, choice);
      // One release has one compiler.
      choice = compiler;
      await copyFile(path.join(ROOT, "LICENSE"), path.join(contents, "LICENSE"));
      await writeFile(path.join(contents, NOTICES_FILE), noticesOf(packages, compiler));
      const archive = pack(contents, target, VERSION, DESTINATION);
      archives.push(archive);
      console.error(`Built ${archive.name} with ${compiler}.`);
    });
  }
  return archives;
}

async function release(): Promise<void> {
  const { values } = parseArgs({ options: { with: { type: "string" }, "base-url": { type: "string" } } });
  const { GITHUB_REF_TYPE, GITHUB_REF_NAME } = process.env;
  if (GITHUB_REF_TYPE === "tag" && GITHUB_REF_NAME !== `v${VERSION}`) {
    fail(
      `The tag is ${GITHUB_REF_NAME}, but deno.json has version ${VERSION}. Tag v${VERSION}, or change the version.`,
    );
  }
  const address = await findAddress(values["base-url"]);
  await rm(DESTINATION, { recursive: true, force: true });
  await mkdir(DESTINATION, { recursive: true });
  const archives = await buildArchives(values.with);
  for (const [name, text] of Object.entries(manifestsOf({ ...address, version: VERSION, archives }))) {
    await writeFile(path.join(DESTINATION, name), text, { mode: name.endsWith(".sh") ? 0o755 : 0o644 });
  }
  console.error(`dist/release holds testimony ${VERSION}, to be served from ${address.base}`);
}

await release().catch((error: unknown) => fail(messageOf(error)));
