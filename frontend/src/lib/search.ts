/** The state of a view lives in its address. Values stay text, so that a commit such as 662E41 is no number. */

export type Search = Record<string, string | string[] | undefined>;

export function listOf(value: Search[string]): string[] {
  return value === undefined ? [] : [value].flat();
}

export function searchReader(search: Search) {
  const one = (name: string): string | undefined => listOf(search[name])[0];
  return {
    one,
    all: (name: string) => listOf(search[name]),
    number(name: string) {
      const value = Number.parseFloat(one(name) ?? "");
      return Number.isFinite(value) ? value : undefined;
    },
  };
}

export type SearchReader = ReturnType<typeof searchReader>;

export function parseSearch(text: string): Search {
  const given = new URLSearchParams(text);
  return Object.fromEntries(
    [...given.keys()].map((name) => {
      const values = given.getAll(name);
      return [name, values.length === 1 ? values[0] : values];
    }),
  );
}

export function stringifySearch(search: Search): string {
  const pairs = Object.entries(search).flatMap(([name, value]) => listOf(value).map((item) => [name, item]));
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export function toggled<T>(items: readonly T[], item: T): T[] {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}
