// Every view, search and test has an address after the `#`.

export type Parameters = Record<string, string>;

export interface Route {
  view: string;
  parameters: Parameters;
}

export function href(view: string, parameters: Parameters = {}): string {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== "")).toString();
  return `#${view}${query && `?${query}`}`;
}

export function currentRoute(): Route {
  const [view, ...query] = location.hash.slice(1).split("?");
  return { view: view || "overview", parameters: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}
