import { expect, test } from "vitest";
import type { Schemas, Value } from "@/lib/api";
import { draftFrom, requestFrom, withValues } from "./draft";

function param(value: Value | null): Schemas["Param"] {
  const unset = { label: null, min: null, max: null, choices: null, pattern: null };
  return { type: "string", default: value, description: "", multiline: false, advanced: false, ...unset };
}

const spec = {
  params: { clients: param(4), buffers: param("1GB"), build: param(null) },
  matrix: { clients: [1, 4] },
  variants: { small: { buffers: "128MB" }, plain: {} },
  repeat: 6,
};

function requestWith(values: Record<string, string[]>) {
  const draft = draftFrom(spec, {});
  return requestFrom(spec, { ...draft, values: { ...draft.values, ...values } });
}

test("an untouched form leaves everything to the spec, a required parameter included", () => {
  const { params, sweep, repeat } = requestWith({});
  expect([params, sweep, repeat]).toEqual([{}, {}, 6]);
});

test("one value pins a swept parameter, and several make a sweep", () => {
  const { params, sweep } = requestWith({ clients: ["4"], build: ["662E41", "a, b"] });
  expect([params, sweep]).toEqual([{ clients: "4" }, { build: ["662E41", "a, b"] }]);
});

test("a parameter is sent unless every chosen variant sets it", () => {
  expect(requestWith({ buffers: ["2GB"] }).params).toEqual({ buffers: "2GB" });
  expect(requestWith({ buffers: ["2GB"], variant: ["small"] }).params).toEqual({ variant: "small" });
});

test("an earlier request comes back, without parameters that the spec has lost", () => {
  const same = {
    cells: [{ clients: 8 }],
    hosts: { db: ["a", "b"] },
    observe: [{ use: "iostat" }],
    title: "Again",
    labels: { branch: "main" },
    repeat: 2,
    copied_from: [7],
  };
  const draft = draftFrom(spec, { ...same, params: { build: "x", gone: 1 }, sweep: { clients: [2, 8] } });
  expect(requestFrom(spec, draft)).toEqual({
    ...same,
    params: { build: "x" },
    sweep: { clients: ["2", "8"] },
    files: {},
  });
});

test("a choice of cells lasts until one of its parameters changes or is lost", () => {
  const cells = [{ clients: 1, variant: "small" }];
  const draft = draftFrom(spec, { cells });
  expect(withValues(draft, { ...draft.values, build: ["new"] }).cells).toEqual(cells);
  expect(withValues(draft, { ...draft.values, clients: ["1", "4", "16"] }).cells).toBeNull();
  expect(draftFrom(spec, { cells: [{ gone: 1 }] }).cells).toBeNull();
});
