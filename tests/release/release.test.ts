// A release of stand-in binaries, served from a loopback address.
import { unzipSync } from "fflate";
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync } from "node:fs";
import process from "node:process";
import { installFolder } from "../../scripts/install-folder.ts";
import { binaryName, NPM_OS, PLATFORMS } from "../../scripts/platforms.ts";
import { givenAddress, repositoryAddress } from "../../scripts/release/address.ts";
import { pack } from "../../scripts/release/archive.ts";
import { manifestsOf } from "../../scripts/release/manifests.ts";
import { bundledPackages, noticesOf } from "../../scripts/release/notices.ts";
import { findProgram } from "../../src/system/programs.ts";
import { makeFolder } from "../support/folder.ts";

const VERSION = "1.2.3";
const BINARY = ".local/bin/testimony";
const needs = (tool: string) => ({ ignore: process.platform === "win32" || !findProgram(tool, ".", process.env) });

function serveRelease(script = "echo PLATFORM") {
  const files = makeFolder();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const name = new URL(request.url).pathname.replace(`/v${VERSION}/`, "");
    return readdirSync(files.root).includes(name)
      ? new Response(readFileSync(files.path(name)))
      : new Response(null, { status: 404 });
  });
  const base = `http://127.0.0.1:${server.addr.port}/v${VERSION}`;
  const archives = PLATFORMS.map((platform) => {
    const name = binaryName(NPM_OS[platform.os]);
    const text = `#!/bin/sh\n${script.replace("PLATFORM", `${platform.os}-${platform.cpu}`)}\n`;
    using contents = makeFolder({ [name]: text, LICENSE: "MIT" });
    return pack(contents.root, platform, VERSION, files.root);
  });
  files.write(manifestsOf({ base, version: VERSION, archives }));
  return {
    files,
    base,
    archives,
    async [Symbol.asyncDispose]() {
      await server.shutdown();
      files[Symbol.dispose]();
    },
  };
}

/** `machine` is what `uname -s` and `uname -m` say. */
function install(base: string, home: ReturnType<typeof makeFolder>, machine = "Linux x86_64") {
  const [system, cpu] = machine.split(" ");
  home.write({ "tools/uname": `#!/bin/sh\nif [ "$1" = -s ]; then echo ${system}; else echo ${cpu}; fi\n` });
  chmodSync(home.path("tools/uname"), 0o755);
  const env = { HOME: home.root, PATH: `${home.path("tools")}:${process.env.PATH}` };
  return new Promise<{ ok: boolean; output: string }>((resolve) =>
    execFile(
      "sh",
      ["-c", `curl -fsSL ${base}/install.sh | sh`],
      { env },
      (error, stdout, stderr) => resolve({ ok: !error, output: stdout + stderr }),
    )
  );
}

Deno.test("install.sh installs the archive of each machine, over an earlier one", needs("curl"), async () => {
  await using release = serveRelease();
  using home = makeFolder();
  const machines = {
    "Linux x86_64": "linux-x64",
    "Linux aarch64": "linux-arm64",
    "Darwin x86_64": "macos-x64",
    "Darwin arm64": "macos-arm64",
  };
  for (const [machine, platform] of Object.entries(machines)) {
    const { ok, output } = await install(release.base, home, machine);
    assert.ok(ok, output);
    assert.match(output, /not on your PATH/);
    assert.equal(execFileSync(home.path(BINARY), { encoding: "utf8" }), `${platform}\n`);
    assert.deepEqual(readdirSync(home.path(".local/bin")), ["testimony"]);
  }
});

Deno.test("a failed install says why, and leaves the old binary and nothing else", needs("curl"), async () => {
  await using release = serveRelease("exit 126 # PLATFORM");
  using home = makeFolder({ [BINARY]: "old" });
  async function refused(reason: RegExp, machine?: string) {
    const { ok, output } = await install(release.base, home, machine);
    assert.ok(!ok);
    assert.match(output, reason);
    assert.deepEqual([readdirSync(home.path(".local/bin")), home.read(BINARY)], [["testimony"], "old"]);
  }
  const { name } = release.archives[0];
  await refused(/no binary for Linux on riscv64/, "Linux riscv64");
  await refused(/does not run here/);
  release.files.write({ [name]: readFileSync(release.files.path(release.archives[1].name)) });
  await refused(/checksum of .* is wrong/);
  release.files.write({ SHA256SUMS: "" });
  await refused(/has no checksum/);
  rmSync(release.files.path(name));
  await refused(/could not download/);
});

Deno.test("install.sh passes shellcheck", needs("shellcheck"), async () => {
  await using release = serveRelease();
  assert.equal(execFileSync("shellcheck", [release.files.path("install.sh")], { encoding: "utf8" }), "");
});

Deno.test("the formula is Ruby, and pairs each address with its checksum", needs("ruby"), async () => {
  await using release = serveRelease();
  assert.equal(execFileSync("ruby", ["-c", release.files.path("testimony.rb")], { encoding: "utf8" }), "Syntax OK\n");
  for (const { name, sha256, platform: { os, cpu } } of release.archives.filter(({ name }) => name.endsWith(".gz"))) {
    const block = release.files.read("testimony.rb").split("\n\n").find((text) => text.includes(`on_${os} do`));
    const source = `on_${cpu === "x64" ? "intel" : "arm"} do url "${release.base}/${name}" sha256 "${sha256}"`;
    assert.ok(block?.replace(/\s+/g, " ").includes(source), source);
  }
});

Deno.test("the Scoop manifest names the zip, and its autoupdate leads to the same address", needs("tar"), async () => {
  await using release = serveRelease();
  const { architecture, autoupdate, bin } = JSON.parse(release.files.read("testimony.json"));
  const { url, hash } = architecture["64bit"];
  const zip = await (await fetch(url)).bytes();
  assert.equal(new Uint8Array(await crypto.subtle.digest("SHA-256", zip)).toHex(), hash);
  assert.deepEqual(Object.keys(unzipSync(zip)), ["LICENSE", bin]);
  assert.equal(autoupdate.architecture["64bit"].url, url.replace(/1\.2\.3(?=[/-])/g, "$$version"));
});

Deno.test("the address comes from the repository in which the release runs", () => {
  const expected = "https://github.com/owner/name/releases/download/v1.2.3";
  assert.equal(repositoryAddress(VERSION, { GITHUB_REPOSITORY: "owner/name" }, "git@github.com:a/b")?.base, expected);
  for (const remote of ["git@github.com:owner/name.git", "https://user:token@github.com/owner/name"]) {
    assert.equal(repositoryAddress(VERSION, {}, remote)?.base, expected);
  }
  assert.equal(repositoryAddress(VERSION, {}, "/home/dev/testimony"), undefined);
  assert.equal(givenAddress("https://files.example/t/").base, "https://files.example/t");
  for (
    const url of [
      "files.example",
      "https://files.example/a b",
      "https://files.example/it's",
      "https://u:p@files.example",
    ]
  ) {
    assert.throws(() => givenAddress(url), /plain http/);
  }
});

Deno.test("the notices cover what is bundled, at any depth, and no development tool", () => {
  const packages = bundledPackages();
  const notices = noticesOf(packages, "bun");
  for (const name of ["zod", "uplot", "diff", "pend", "The Bun runtime"]) {
    assert.match(notices, RegExp(`^${name} \\d`, "m"));
  }
  assert.deepEqual(packages.filter(({ name }) => ["bun", "fast-check", "playwright-core"].includes(name)), []);
  assert.match(noticesOf([], "deno"), /^The Deno runtime [^]*Permission is hereby granted/m);
});

Deno.test("an install from source goes to a folder that is on PATH", () => {
  const choose = (env: Record<string, string>, canWrite = true) =>
    installFolder({ platform: "linux", home: "/home/dev", env }, (folder) => canWrite || folder.startsWith("/home"));
  assert.deepEqual(choose({ PATH: "/usr/local/bin:/home/dev/.deno/bin/" }), {
    folder: "/home/dev/.deno/bin",
    onPath: true,
  });
  assert.deepEqual(choose({ PATH: "/usr/local/bin" }), { folder: "/usr/local/bin", onPath: true });
  assert.deepEqual(choose({ PATH: "/usr/local/bin" }, false), { folder: "/home/dev/.local/bin", onPath: false });
  assert.deepEqual(choose({ PATH: "/usr/local/bin", TESTIMONY_INSTALL_DIR: "/opt/t" }), {
    folder: "/opt/t",
    onPath: false,
  });
  const windows = {
    platform: "win32",
    home: "C:\\Users\\Dev",
    env: { Path: "c:\\users\\dev\\.deno\\bin;C:\\Windows" },
  };
  assert.deepEqual(installFolder(windows, () => true), { folder: "C:\\Users\\Dev\\.deno\\bin", onPath: true });
});
