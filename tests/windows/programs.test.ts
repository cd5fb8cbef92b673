// The Windows branches of starting programs and replacing files, run on any system.
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { outwaitLocks } from "../../src/system/files.ts";
import { definedVariables, programCandidates, windowsCommandLine, windowsTreeKill } from "../../src/system/programs.ts";

const ENV = { Path: 'C:\\Tools;;"C:\\Program Files\\nodejs"', SystemRoot: "D:\\Win" };

Deno.test("a bare name is tried with each ending on PATH, and never in the project's folder", () => {
  const endings = ["com", "exe", "bat", "cmd"];
  assert.deepEqual(
    programCandidates("npx", "C:\\shop", ENV, "win32"),
    ["C:\\Tools", "C:\\Program Files\\nodejs"].flatMap((folder) => endings.map((end) => `${folder}\\npx.${end}`)),
  );
  assert.equal(programCandidates("python3.12", "C:\\shop", ENV, "win32")[1], "C:\\Tools\\python3.12.exe");
});

Deno.test("a path with either slash or another drive is taken as it is", () => {
  assert.deepEqual(programCandidates("bin/run.CMD", "C:\\shop", ENV, "win32"), ["C:\\shop\\bin\\run.CMD"]);
  assert.deepEqual(programCandidates("E:\\run.exe", "C:\\shop", ENV, "win32"), ["E:\\run.exe"]);
});

Deno.test("a variable that is set or removed in another case replaces the inherited one", () => {
  const env = { Path: "old", PythonHome: "old", PATH: "new", PYTHONHOME: undefined };
  assert.deepEqual(definedVariables(env, "win32"), { PATH: "new" });
  assert.deepEqual(definedVariables(env, "linux"), { Path: "old", PythonHome: "old", PATH: "new" });
});

Deno.test("a process tree is ended by force, by a taskkill that is found without PATH", () => {
  const { file, args } = windowsTreeKill(42, ENV);
  assert.equal([file, ...args].join(" "), "D:\\Win\\System32\\taskkill.exe /pid 42 /T /F");
});

Deno.test("only a batch file goes through cmd.exe", () => {
  const args = ["run", "-k", "a or b", "", "100%", "C:\\my tests\\"];
  assert.deepEqual(windowsCommandLine({ file: "C:\\uv.exe", args }, ENV), {
    file: "C:\\uv.exe",
    args,
    verbatim: false,
  });
  const { file, args: given, verbatim } = windowsCommandLine({ file: "C:\\Program Files\\poetry.cmd", args }, ENV);
  assert.deepEqual([file, given.slice(-3, -1), verbatim], ["D:\\Win\\System32\\cmd.exe", ["/s", "/c"], true]);
  assert.equal(
    given.at(-1),
    String.raw`""C:\Program Files\poetry.cmd" run -k "a or b" "" "100%%cd:~,%" "C:\my tests\\""`,
  );
  assert.throws(() => windowsCommandLine({ file: "a.bat", args: ["one\ntwo"] }, ENV), { code: "EINVAL" });
});

/** How the Microsoft C runtime splits a command line. */
function splitAsWindows(line: string) {
  const words = [""];
  let quoted = false;
  for (let at = 0; at < line.length; at++) {
    const slashes = /^\\*(?=")/.exec(line.slice(at))?.[0].length;
    let text = line[at];
    if (slashes !== undefined) {
      at += slashes;
      text = "\\".repeat(slashes >> 1);
      if (slashes % 2 === 1) text += '"';
      else if (quoted && line[at + 1] === '"') text += line[++at];
      else quoted = !quoted;
    }
    if (text === " " && !quoted) words.push("");
    else words[words.length - 1] += text;
  }
  return words;
}

Deno.test("any argument reaches a batch file's program unchanged, and none is a command to cmd.exe", async () => {
  const word = fc.string({ unit: fc.constantFrom(...'a \\"%&|<>^!();,=é') });
  await fc.assert(
    fc.property(fc.array(word), (args) => {
      const line = windowsCommandLine({ file: "a.cmd", args }, ENV).args.at(-1)?.slice(1, -1) ?? "";
      assert.doesNotMatch(line.replace(/"[^"]*"/g, ""), /["%&|<>^();,=]/);
      assert.deepEqual(splitAsWindows(line.replaceAll("%%cd:~,%", "%")), ["a.cmd", ...args]);
    }),
    { seed: 8, numRuns: 300 },
  );
});

Deno.test("a file that is in use is waited for on Windows alone, and no other fault is", async () => {
  async function attempts(code: string, platform: string) {
    let count = 0;
    const act = () => ++count < 3 ? Promise.reject(Object.assign(new Error(code), { code })) : Promise.resolve();
    const outcome = await outwaitLocks(act, platform).then(() => "done", () => "failed");
    return `${outcome} after ${count}`;
  }
  assert.equal(await attempts("EPERM", "win32"), "done after 3");
  assert.equal(await attempts("EBUSY", "win32"), "done after 3");
  assert.equal(await attempts("ENOSPC", "win32"), "failed after 1");
  assert.equal(await attempts("EPERM", "linux"), "failed after 1");
});
