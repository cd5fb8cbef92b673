// Windows paths and Python layouts, run on any system.
import assert from "node:assert/strict";
import path from "node:path";
import { isAbsolutePath, rootRelative } from "../../src/analysis/frames.ts";
import { poetryFolder, poetryHash } from "../../src/pytest/environments.ts";
import { pathCandidates } from "../../src/pytest/interpreter.ts";
import { versionlessPath } from "../../src/setup/server-entry.ts";
import { sourceAround } from "../../src/sources/source-lines.ts";
import { isInside, relativeTo } from "../../src/system/files.ts";
import { makeFolder } from "../support/folder.ts";

const HOST = { platform: "win32", home: "C:\\Users\\Dev", env: {} };

Deno.test("a path is inside a folder whatever its case or slashes, and never from another drive or share", () => {
  for (const file of ["c:\\SHOP\\tests\\a.py", "C:/shop/a.py", "C:\\shop", "C:\\shop\\..a"]) {
    assert.ok(isInside("C:\\shop", file, path.win32), file);
  }
  for (const file of ["D:\\shop\\a.py", "C:\\shop2\\a.py", "C:\\shop\\..\\a.py", "\\\\server\\shop\\a.py"]) {
    assert.ok(!isInside("C:\\shop", file, path.win32), file);
  }
});

Deno.test("paths in ids and frames are relative, with forward slashes", () => {
  assert.equal(relativeTo("C:\\shop", "c:\\shop\\tests\\test_cart.py", path.win32), "tests/test_cart.py");
  for (
    const file of ["C:\\shop\\src\\cart.py", "c:\\Shop\\src\\cart.py", "file:///C:/shop/src/cart.py", ".\\src\\cart.py"]
  ) {
    assert.equal(rootRelative(file, "C:\\shop"), "src/cart.py");
  }
  assert.equal(rootRelative("/Shop/cart.py", "/shop"), "/Shop/cart.py");
  assert.deepEqual(["C:\\a.py", "\\\\server\\a.py", "src\\a.py"].map(isAbsolutePath), [true, true, false]);
});

Deno.test("source is quoted without its byte order mark or carriage returns", async () => {
  using folder = makeFolder({ "cart.py": "\ufeffrate = 1\r\ntotal = 2\r\n" });
  const lines = await sourceAround({ file: "cart.py", line: 2, source: "total = 2" }, folder.root);
  assert.deepEqual(lines?.map(({ text }) => text), ["rate = 1", "total = 2"]);
});

Deno.test("Python is looked for as an .exe on Path, quoted or not, but not in the Store's stubs", () => {
  const env = { Path: 'C:\\Users\\Dev\\AppData\\Local\\Microsoft\\WindowsApps;"C:\\Python312"' };
  const found = pathCandidates(["python", "py.exe"], { ...HOST, env }).filter((file) => file.endsWith(".exe"));
  assert.deepEqual(found, ["C:\\Python312\\python.exe", "C:\\Python312\\py.exe"]);
});

Deno.test("Poetry's environments are under LocalAppData, named by a path that ignores case", () => {
  assert.equal(poetryFolder(HOST), "C:\\Users\\Dev\\AppData\\Local\\pypoetry\\Cache\\virtualenvs");
  assert.equal(
    poetryFolder({ ...HOST, env: { LOCALAPPDATA: "D:\\Local" } }),
    "D:\\Local\\pypoetry\\Cache\\virtualenvs",
  );
  assert.equal(poetryHash("C:\\Shop", "win32"), poetryHash("c:\\shop", "win32"));
});

Deno.test("a client is given the path that outlasts an upgrade by Scoop or Homebrew", () => {
  assert.equal(
    versionlessPath("C:\\Users\\Dev\\scoop\\apps\\testimony\\0.1.0\\testimony.exe"),
    "C:\\Users\\Dev\\scoop\\apps\\testimony\\current\\testimony.exe",
  );
  assert.equal(
    versionlessPath("/opt/homebrew/Cellar/testimony/0.1.0/bin/testimony"),
    "/opt/homebrew/opt/testimony/bin/testimony",
  );
});
