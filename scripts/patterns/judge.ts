import { cpuSeconds } from "../fuzz/watch.ts";
import { lineOf, type Recipe, recipesFor } from "./lines.ts";

export interface Trouble {
  problem: string;
  recipe: Recipe;
}

const LONG_LINE = 10_000_000;
/** Each size is tried only if the one before was quick, so that even exponential growth is caught and not waited for. */
const PROBES = [24, 300, 4000];
const NOTICEABLE_SECONDS = 0.002;
/** Four times the text takes four times as long if all is well, and sixteen times if it is quadratic. */
const WORST_GROWTH = 9;
const SLOW_SECONDS = 5;
const LONG_LINES = 2;

function timed(pattern: RegExp, line: string): number {
  // Reading one character makes the engine join the pieces of the line, which is not the expression's time.
  line.charCodeAt(line.length >> 1);
  pattern.lastIndex = 0;
  const start = cpuSeconds();
  if (pattern.global) line.replace(pattern, "");
  else pattern.test(line);
  return cpuSeconds() - start;
}

function quickest(pattern: RegExp, recipe: Recipe, length: number): number {
  const line = lineOf(recipe, length);
  const first = timed(pattern, line);
  return first > 0.3 ? first : Math.min(first, timed(pattern, line), timed(pattern, line));
}

/** Seconds for each character, or Infinity where they grow with the line. */
function costOf(pattern: RegExp, recipe: Recipe): number {
  let seconds = 0;
  for (const length of PROBES) {
    seconds = timed(pattern, lineOf(recipe, length));
    if (seconds < NOTICEABLE_SECONDS || (seconds = quickest(pattern, recipe, length)) < NOTICEABLE_SECONDS) continue;
    // A bounded repetition looks quadratic until the line is longer than its bound.
    if (length < 4000 || quickest(pattern, recipe, 16_000) > 1) return Infinity;
    const [shorter, longer] = [quickest(pattern, recipe, 10_000), quickest(pattern, recipe, 40_000)];
    return longer > WORST_GROWTH * shorter ? Infinity : longer / 40_000;
  }
  return seconds / 4000;
}

function takesMostOf(pattern: RegExp, line: string): boolean {
  pattern.lastIndex = 0;
  return (pattern.exec(line)?.[0].length ?? 0) > line.length / 2;
}

function onLongLine(pattern: RegExp, recipe: Recipe): string | undefined {
  try {
    // JavaScriptCore answers "no match" when it runs out of stack or of patience.
    if (recipe.matches) return takesMostOf(pattern, lineOf(recipe, LONG_LINE)) ? undefined : "gives up on a long line";
    // A quadratic term that was too small to see would take hours on the long line.
    for (const length of [LONG_LINE / 100, LONG_LINE / 10, LONG_LINE]) {
      const scale = LONG_LINE / length;
      if (timed(pattern, lineOf(recipe, length)) * scale < SLOW_SECONDS) continue;
      const seconds = quickest(pattern, recipe, length) * scale;
      if (seconds > SLOW_SECONDS) return `needs about ${Math.round(seconds)} s for a long line`;
    }
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return "overflows the stack on a long line";
  }
}

export function judge(pattern: RegExp): Trouble | undefined {
  const costs: { recipe: Recipe; cost: number }[] = [];
  for (const recipe of recipesFor(pattern)) {
    const cost = costOf(pattern, recipe);
    if (cost === Infinity) return { problem: "is worse than linear", recipe };
    costs.push({ recipe, cost });
  }
  const recipes = costs.sort((left, right) => right.cost - left.cost).map(({ recipe }) => recipe);
  const matching = recipes.filter((recipe) => recipe.matches && takesMostOf(pattern, lineOf(recipe, 10_000)));
  const spoilt = recipes.filter(({ matches }) => !matches);
  for (const recipe of [...spoilt.slice(0, LONG_LINES), ...matching.slice(0, LONG_LINES)]) {
    const problem = onLongLine(pattern, recipe);
    if (problem) return { problem, recipe };
  }
}
