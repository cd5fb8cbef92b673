// The smallest part of a list that still causes a failure, in a number of trials that grows with its logarithm.

/** Past this size, trying every subset of a result costs more than it is likely to gain. */
const MAX_EXHAUSTIVE = 5;

export interface Search<Item> {
  /** Whether these items, in the list's order, cause the failure. It is taken to be so for all and not for none. */
  fails(items: Item[]): Promise<boolean>;
  /** Told the items that the search is down to. */
  narrowed?(items: Item[]): void;
}

function subsetsBySize<Item>(items: Item[]): Item[][] {
  const all = Array.from({ length: 2 ** items.length }, (_, bits) => items.filter((_, at) => bits >> at & 1));
  return all.slice(1, -1).sort((a, b) => a.length - b.length);
}

function runsOf<Item>(items: Item[], length: number): Item[][] {
  return items.map((_, at) => items.toSpliced(at, length)).filter((rest) => rest.length > 0);
}

/**
 * Two halves of a harmless change, such as a renaming, each break things without the other. Both then look necessary,
 * and dropping either alone does not help.
 */
async function reduce<Item>(items: Item[], search: Search<Item>): Promise<Item[]> {
  const smaller = items.length <= MAX_EXHAUSTIVE
    ? subsetsBySize(items)
    : [...items.map((item) => [item]), ...runsOf(items, 2), ...runsOf(items, 1)];
  for (const subset of smaller) if (await search.fails(subset)) return await reduce(subset, search);
  return items;
}

export async function minimise<Item>(items: Item[], search: Search<Item>): Promise<Item[]> {
  let [candidates, needed]: [Item[], Item[]] = [items, []];
  // The last item of the shortest failing start of the list is needed. What else is, lies before it.
  while (candidates.length > 0 && (needed.length === 0 || !await search.fails(needed))) {
    let [innocent, failing] = [0, candidates.length];
    while (failing - innocent > 1) {
      search.narrowed?.([...candidates.slice(innocent, failing), ...needed]);
      const middle = (innocent + failing) >> 1;
      if (await search.fails([...candidates.slice(0, middle), ...needed])) failing = middle;
      else innocent = middle;
    }
    needed = [...candidates.slice(innocent, failing), ...needed];
    candidates = candidates.slice(0, innocent);
  }
  search.narrowed?.(needed);
  return await reduce(needed, search);
}
