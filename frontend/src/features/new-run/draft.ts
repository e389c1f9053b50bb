/** What the form holds, and how that becomes a request. Values stay text: the server reads and checks them. */

import type { Schemas, Value } from "@/lib/api";
import { linesToPairs, pairsToLines } from "@/lib/pairs";

type Spec = Pick<Schemas["Spec"], "params" | "matrix" | "variants" | "repeat">;

export type Draft = {
  /** By parameter. Several values make a sweep. */
  values: Record<string, string[]>;
  /** Only these combinations of the values run, as in a retry. Null runs them all. */
  cells: Record<string, Value>[] | null;
  hosts: Record<string, string[]>;
  files: Record<string, string>;
  /** Collectors besides the spec's own. */
  observe: Schemas["Observe-Input"][];
  title: string;
  labels: string;
  repeat: string;
  /** The runs that the values come from, until the user has read them. */
  copiedFrom: number[];
};

export const VARIANT = "variant";

function mapValues<T, U>(record: Record<string, T> | undefined, convert: (value: T) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(record ?? {}).map(([name, value]) => [name, convert(value)]));
}

/** What the server would use for each parameter if the request left it out. */
export function specValues(spec: Spec): Draft["values"] {
  const variants = Object.keys(spec.variants);
  return {
    ...(variants.length > 0 && { [VARIANT]: variants }),
    ...mapValues(spec.params, (param) => [String(param.default ?? "")]),
    ...mapValues(spec.matrix, (values) => values.map(String)),
  };
}

export function draftFrom(spec: Spec, earlier: Schemas["RunRequest-Input"]): Draft {
  const given = Object.entries({
    ...mapValues(earlier.params, (value) => [String(value)]),
    ...mapValues(earlier.sweep, (values) => values.map(String)),
  });
  const defaults = specValues(spec);
  return {
    values: { ...defaults, ...Object.fromEntries(given.filter(([name]) => name in defaults)) },
    cells: earlier.cells?.flatMap(Object.keys).every((name) => name in defaults) ? earlier.cells : null,
    hosts: mapValues(earlier.hosts, (names) => [names].flat()),
    files: earlier.files ?? {},
    observe: earlier.observe ?? [],
    title: earlier.title ?? "",
    labels: pairsToLines(earlier.labels ?? {}),
    repeat: String(earlier.repeat ?? spec.repeat),
    copiedFrom: earlier.copied_from ?? [],
  };
}

/** A choice of cells ends with the values that it was made from, or a new value would never run. */
export function withValues(draft: Draft, values: Draft["values"]): Draft {
  const stands = draft.cells?.flatMap(Object.keys).every((name) => values[name] === draft.values[name]);
  return { ...draft, values, cells: stands ? draft.cells : null };
}

export function isSetByVariants(spec: Spec, draft: Draft, name: string): boolean {
  const chosen = (draft.values[VARIANT] ?? []).map((variant) => spec.variants[variant] ?? {});
  return chosen.length > 0 && chosen.every((settings) => name in settings);
}

/** A variant's settings, with what the form holds now in place of each `$parameter`. */
export function withCopiedValues(settings: Spec["variants"][string], draft: Draft) {
  const held = new Map(Object.entries(draft.values).map(([name, values]) => [`$${name}`, values.join(", ")]));
  return mapValues(settings, (value) => held.get(String(value)) || value);
}

export function isChanged(spec: Spec, draft: Draft, name: string): boolean {
  return JSON.stringify(draft.values[name]) !== JSON.stringify(specValues(spec)[name]);
}

/** Throws where the labels cannot be read. */
export function requestFrom(spec: Spec, draft: Draft): Schemas["RunRequest-Input"] {
  const given = Object.entries(draft.values).filter(
    ([name]) => isChanged(spec, draft, name) && !isSetByVariants(spec, draft, name),
  );
  return {
    params: Object.fromEntries(
      given.flatMap(([name, values]) => (values.length === 1 ? [[name, values[0] as string]] : [])),
    ),
    sweep: Object.fromEntries(given.filter(([, values]) => values.length !== 1)),
    cells: draft.cells,
    hosts: mapValues(draft.hosts, (names) => names.filter(Boolean)),
    files: draft.files,
    observe: draft.observe,
    title: draft.title,
    labels: linesToPairs(draft.labels, "labels"),
    repeat: Number(draft.repeat),
    copied_from: draft.copiedFrom,
  };
}
