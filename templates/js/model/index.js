// A chapter's model: the controls' positions, and every value that follows from them.
// A step is computed when it is read, and kept until a control that it depends on moves.

import { broadcast, commonShape, scalar } from "./arrays.js";
import { createControl } from "./controls.js";
import { OPERATIONS } from "./operations.js";
import { unpack } from "./table.js";

/** @typedef {import("./arrays.js").Value} Value */
/** @typedef {import("./controls.js").Control} Control */
/** @typedef {import("./controls.js").Position} Position */
/** @typedef {[operation: string, inputs: number[], options?: any[]]} Step */
/** @typedef {ReturnType<typeof createModel>} Model */

/** @type {WeakMap<Float64Array, boolean[]>} */
const booleans = new WeakMap();

/** @param {Value} value @returns {any} */
function flat({ kind, data }) {
  if (kind === "b" && !booleans.has(data)) booleans.set(data, Array.from(data, Boolean));
  return kind === "b" ? booleans.get(data) : data;
}

/** @type {(items: any[], shape: number[]) => any} */
function nest(items, [length, ...rest]) {
  if (length === undefined) return items[0];
  const run = items.length / length;
  return rest.length ? Array.from({ length }, (_, i) => nest(items.slice(i * run, (i + 1) * run), rest)) : items;
}

/** @param {{controls: any[], steps: Step[], slots: number[], loose: Record<number, "single" | "coarse">,
 *   variables: Record<string, number>}} data */
export function createModel({ controls: described, steps, slots, loose, variables }) {
  const controls = described.map(createControl);
  const positions = new Map(controls.map(({ name, start }) => [name, start]));
  /** @type {(Value | undefined)[]} */
  const values = [];
  /** @type {Map<string, number[]>} */
  const dependents = new Map(controls.map(({ name }) => [name, []]));
  /** @type {Set<string>[]} */
  const controlsOfStep = [];
  steps.forEach(([operation, inputs, options = []], step) => {
    const isControl = operation === "control" || operation === "position";
    const names = new Set(
      isControl ? [controls[options[0]].name] : inputs.flatMap((input) => [...controlsOfStep[input]]),
    );
    controlsOfStep.push(names);
    for (const name of names) dependents.get(name)?.push(step);
  });

  /** @type {Map<number, (index: number) => Value>} */
  const tables = new Map();
  /** @type {Map<number, Promise<unknown>>} */
  const unpacking = new Map();
  /** @type {number[][]} */
  const tablesBySlot = [];
  /** @param {number} slot */
  function tablesOf(slot) {
    if (!tablesBySlot[slot]) {
      const reached = new Set([slots[slot]]);
      for (const step of reached) for (const input of steps[step][1]) reached.add(input);
      tablesBySlot[slot] = [...reached].filter((step) => steps[step][0] === "table");
    }
    return tablesBySlot[slot];
  }

  /** @type {(step: number, inputs: Value[]) => Value} */
  function compute(step, inputs) {
    const [operation, , options = []] = steps[step];
    if (operation === "select") return inputs[1];
    if (operation === "table") {
      const entry = /** @type {(index: number) => Value} */ (tables.get(step));
      return entry(inputs.reduce((index, key, axis) => index * options[0][axis] + key.data[0], 0));
    }
    if (operation !== "control" && operation !== "position") return OPERATIONS[operation](...options, ...inputs);
    const control = controls[options[0]];
    const position = positions.get(control.name);
    return operation === "control" ? control.arrayAt(position) : scalar("i", control.indexAt(position));
  }

  /** With a stack of its own, since a graph can be deeper than JavaScript's. @param {number} slot */
  function evaluate(slot) {
    const pending = [slots[slot]];
    while (!values[slots[slot]]) {
      const step = pending[pending.length - 1];
      const [operation, all] = steps[step];
      // A branch that is not taken is not computed: it may have no value.
      const test = values[all[0]];
      const inputs = operation !== "select" ? all : test ? [all[0], all[test.data[0] ? 1 : 2]] : [all[0]];
      const missing = inputs.filter((input) => !values[input]);
      if (missing.length) pending.push(...missing);
      else
        values[/** @type {number} */ (pending.pop())] ??= compute(
          step,
          /** @type {Value[]} */ (inputs.map((input) => values[input])),
        );
    }
    return /** @type {Value} */ (values[slots[slot]]);
  }

  return {
    controls: new Map(controls.map((control) => [control.name, control])),
    variables: new Map(Object.entries(variables)),
    /** @param {string} name @returns {any} */
    position: (name) => positions.get(name),
    /** @type {(name: string, position: Position) => void} */
    move(name, position) {
      if (positions.get(name) === position) return;
      positions.set(name, position);
      for (const step of dependents.get(name) ?? []) values[step] = undefined;
    },
    /** How precise the slot's values are: only those that are merely drawn may be rounded. @param {number} slot */
    precision: (slot) => loose[slot] ?? "exact",
    /** @param {number} slot */
    controlsOf: (slot) => [...controlsOfStep[slots[slot]]],
    /** @param {Iterable<number>} wanted */
    prepared: (wanted) => [...wanted].every((slot) => tablesOf(slot).every((step) => tables.has(step))),
    /** Unpack the tables that these slots need. @param {Iterable<number>} wanted */
    async prepare(wanted) {
      const needed = [...wanted].flatMap(tablesOf);
      for (const step of needed) {
        if (!unpacking.has(step))
          unpacking.set(
            step,
            unpack(steps[step][2]?.[1]).then((entry) => tables.set(step, entry)),
          );
      }
      await Promise.all(needed.map((step) => unpacking.get(step)));
    },
    /** A scalar, or a flat array that is the same object until it changes. @param {number} slot @returns {any} */
    read(slot) {
      const value = evaluate(slot);
      return value.shape.length ? flat(value) : flat(value)[0];
    },
    /** Flat arrays of one length. @param {number[]} wanted @returns {any[]} */
    columns(wanted) {
      const found = wanted.map(evaluate);
      const shape = commonShape(found);
      return found.map((value) => flat(broadcast(value, shape)));
    },
    /** Plain numbers and nested arrays. @param {number} slot */
    nested(slot) {
      const value = evaluate(slot);
      return nest([...flat(value)], value.shape);
    },
  };
}
