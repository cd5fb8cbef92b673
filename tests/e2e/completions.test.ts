// Each script in its real shell, where that shell is installed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import process from "node:process";
import { findProgram } from "../../src/system/programs.ts";
import { cli } from "../support/binary.ts";
import { makeFolder } from "../support/folder.ts";

const OFFERS = {
  "testimony tri": ["triage"],
  "testimony -v ledger tim": ["timing-check", "timings"],
  "testimony ledger --db a.db runs --li": ["--limit"],
  "testimony triage --max-c": ["--max-chars"],
  "testimony read a.xml --to ": ["ctrf", "junit", "status-map"],
  "testimony setup c": ["claude", "codex", "cursor"],
  "testimony triage re": ["results.xml"],
  "testimony show x --path re": ["results.xml"],
};

/** Each prints what the shell offers for the line in $LINE, a word a line. */
const DRIVERS = {
  bash: `
    source ./script
    read -ra COMP_WORDS <<< "$LINE"
    if [[ "$LINE" == *' ' ]]; then COMP_WORDS+=(''); fi
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    _testimony
    if ((\${#COMPREPLY[@]})); then printf '%s\\n' "\${COMPREPLY[@]}"; else compgen -f -- "\${COMP_WORDS[COMP_CWORD]}"; fi`,
  fish: 'source ./script; complete -C "$LINE" | cut -f1',
  // zsh completes only in a terminal, so an inner shell gets one and writes down what it would have offered.
  zsh: `
    zmodload zsh/zpty
    zpty inner zsh -fi
    zpty -w inner 'autoload compinit; compinit -u -d ./dump; source ./script; : > offers'
    zpty -w inner 'compadd() { local -a m; if [[ " $* " != *" -"[OAD]" "* ]]; then builtin compadd -O m "$@"; print -rl -- $m >> offers; fi; builtin compadd "$@" }'
    zpty -w inner 'comppostfuncs=(finished); finished() { print THE""END; }'
    zpty -w -n inner "$LINE"$'\\t'
    zpty -r inner seen '*THEEND*'
    zpty -d inner
    cat offers`,
};

for (const [shell, driver] of Object.entries(DRIVERS)) {
  const ignore = process.platform === "win32" || !findProgram(shell, ".", process.env);
  Deno.test(`${shell} completes commands, flags, choices and files`, { ignore }, async () => {
    using folder = makeFolder({ script: (await cli(["completions", shell])).stdout, "results.xml": "" });
    for (const [LINE, expected] of Object.entries(OFFERS)) {
      const env = { PATH: process.env.PATH, HOME: folder.root, TERM: "dumb", LINE };
      const offers = execFileSync(shell, ["-c", driver], { cwd: folder.root, env, encoding: "utf8", timeout: 60_000 });
      assert.deepEqual([...new Set(offers.split("\n").filter(Boolean))].sort(), expected, LINE);
    }
  });
}

Deno.test("an unknown shell is refused with the choices", async () => {
  const { code, stderr } = await cli(["completions", "csh"]);
  assert.equal(code, 2);
  assert.match(stderr, /bash, zsh, fish/);
});
