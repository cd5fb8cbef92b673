// Awkward lines for one regular expression: a text that it matches, with one stretch repeated and the end spoilt.
import { Random } from "../fuzz/random.ts";

/** `head`, then `pump` as often as fits, then `tail`. */
export interface Recipe {
  head: string;
  pump: string;
  tail: string;
  /** The repeated stretch is one that the expression takes any number of times, and the end is whole. */
  matches?: boolean;
}

interface Term {
  /** The characters that an atom takes, or the branches of a group. */
  choices: string[] | Term[][];
  least: number;
  most: number;
}

const TOKEN =
  /\((?:\?(?:[:=!]|<[=!]|<\w+>))?|\[(?:[^\\\]]|\\.)*\]|\\(?:[pP]\{[^}]*\}|x..|u\{\w+\}|u....|k<\w+>|.)|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gs;
const COMMON = " a0A\t\n\r/.:-_=\"'\\é";
const EXAMPLES = 12;
const MOST_RECIPES = 400;

function boundsOf(quantifier: string): [number, number] {
  const [, least, comma, most] = /^\{(\d+)(,?)(\d*)/.exec(quantifier) ?? [];
  if (least) return [Number(least), comma ? Number(most || Infinity) : Number(least)];
  return [quantifier.startsWith("+") ? 1 : 0, quantifier.startsWith("?") ? 1 : Infinity];
}

function parse({ source, flags }: RegExp): Term[][] {
  const tokens = source.match(TOKEN) ?? [];
  const escaped = [...source.matchAll(/\\(?:x(..)|u(\w{4}))/g)].map(([, x, u]) => parseInt(x ?? u ?? "", 16));
  const alphabet = [...new Set(COMMON + source + String.fromCharCode(...escaped))];
  const branches = (): Term[][] => {
    let terms: Term[] = [];
    const all = [terms];
    for (let token = tokens.shift(); token && token !== ")"; token = tokens.shift()) {
      const last = terms.at(-1);
      if (token === "|") all.push(terms = []);
      else if (last && /^(?:[*+?]|\{\d)/.test(token)) [last.least, last.most] = boundsOf(token);
      else if (token.startsWith("(")) terms.push({ choices: branches(), least: token.endsWith("!") ? 0 : 1, most: 1 });
      else if (!/^(?:[$^]|\\[bBk1-9].*)$/.test(token)) {
        const atom = new RegExp(`^${token}$`, flags.replace(/[gmy]/g, ""));
        terms.push({ choices: alphabet.filter((character) => atom.test(character)), least: 1, most: 1 });
      }
    }
    return all;
  };
  return branches();
}

/** A text in pieces, with the stretches of them that may repeat. */
class Example {
  readonly pieces: string[] = [];
  readonly loops: { start: number; end: number; endless: boolean }[] = [];

  constructor(branches: Term[][], private readonly random: Random, private readonly favourite: string) {
    this.#add({ choices: branches, least: 1, most: 1 });
  }

  #add({ choices, least, most }: Term): void {
    const times = Math.max(least, most > 1 || this.random.oneIn(2) ? 1 : 0);
    for (let time = 0; time < times && choices.length > 0; time++) {
      const start = this.pieces.length;
      // Trouble comes from a character that neighbouring loops all take.
      const choice = choices.find((choice) => choice === this.favourite) ?? this.random.pick<string | Term[]>(choices);
      if (typeof choice === "string") this.pieces.push(choice);
      else for (const term of choice) this.#add(term);
      if (time === 0 && most > 1) this.loops.push({ start, end: this.pieces.length, endless: most === Infinity });
    }
  }
}

export function lineOf({ head, pump, tail }: Recipe, length: number): string {
  return head + pump.repeat(Math.ceil(length / pump.length)) + tail;
}

export function recipesFor(pattern: RegExp): Recipe[] {
  const branches = parse(pattern);
  const recipes = new Map<string, Recipe>();
  for (let index = 0; index < EXAMPLES * branches.length && recipes.size < MOST_RECIPES; index++) {
    const random = new Random(0, index);
    const { pieces, loops } = new Example(
      branches,
      random,
      index < 6 ? COMMON.charAt(index) : random.pick(pattern.source),
    );
    const text = (start: number, end?: number): string => pieces.slice(start, end).join("");
    const add = (recipe: Recipe): unknown => recipe.pump && recipes.set(JSON.stringify(recipe), recipe);
    for (const { start, end, endless } of loops) {
      if (endless) add({ head: text(0, start), pump: text(start, end), tail: text(end), matches: true });
      const nextLoop = loops.find((loop) => loop.start > end)?.start ?? pieces.length;
      for (const [from, to] of [[start, end], [0, end], [start, nextLoop], [0, nextLoop]] as const) {
        for (const tail of ["\0", "\r\n!"]) add({ head: text(0, from), pump: text(from, to), tail });
      }
    }
    add({ head: "", pump: text(0, Math.max(1, pieces.length - 1)), tail: "" });
  }
  return [...recipes.values()];
}
