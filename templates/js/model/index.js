// A chapter's model: the controls' positions, and every value that follows from them.
// A step is computed when it is read, and kept until a control that it depends on moves.

import { broadcast, commonShape, empty, scalar, sliceOf, whole, wrapped } from "./arrays.js";
import { createControl } from "./controls.js";
import { kernel } from "./elementwise.js";
import { OPERATIONS } from "./operations.js";
import { inflate, readTable } from "./table.js";

/** @typedef {import("./arrays.js").Value} Value */
/** @typedef {import("./controls.js").Control} Control */
/** @typedef {import("./controls.js").Position} Position */
/** @typedef {[operation: string, inputs: number[], options?: any[]]} Step */
/** @typedef {ReturnType<typeof createModel>} Model */

/** What the code that the build generates for loops can use. */
const CORE = { OPERATIONS, empty, kernel, scalar, sliceOf, whole, wrapped };
const SLICE = 8; // milliseconds that loops may run before the page gets a turn
const BRIEF = 50; // milliseconds: loops that took less at the last move are not interrupted, or a drag would starve them
const PATIENCE = 1e9; // operations, a second or two of them, after which a `while` loop is taken never to end

/** @type {WeakMap<Float64Array, boolean[]>} */
const booleans = new WeakMap();

/** @param {Value} value @returns {any} */
function flat({ kind, data }) {
  if (kind === "o") return [null];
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
 *   variables: Record<string, number>, libraries?: string[]}} data
 * @param {{unzip?: typeof inflate, patience?: number}} host what the build's own JavaScript engine does otherwise */
export function createModel(data, { unzip = inflate, patience = PATIENCE } = {}) {
  const { controls: described, steps, slots, loose, variables, libraries = [] } = data;
  const tools = Object.assign({}, CORE, ...libraries.map((source) => new Function(`return ${source}`)()(CORE)));
  const controls = described.map(createControl);
  const positions = new Map(controls.map(({ name, start }) => [name, start]));
  /** An Error stands for a value that could not be computed. @type {(Value | Error | undefined)[]} */
  const values = [];
  /** @type {(Generator | undefined)[]} */
  const running = [];
  /** @type {Function[]} */
  const loops = [];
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

  /** Unpack the tables that these slots need, or all of them. @param {Iterable<number>} [wanted] */
  function unpack(wanted) {
    const needed = wanted ? [...wanted].flatMap(tablesOf) : [...steps.keys()].filter((at) => steps[at][0] === "table");
    for (const step of needed) {
      if (!unpacking.has(step))
        unpacking.set(
          step,
          unzip(steps[step][2]?.[1]).then((body) => tables.set(step, readTable(body))),
        );
    }
    return Promise.all(needed.map((step) => unpacking.get(step)));
  }

  /** Run a loop until it ends or the deadline passes.
   * @type {(step: number, inputs: any[], deadline: number) => Value | undefined} */
  function runLoop(step, inputs, deadline) {
    loops[step] ??= new Function(`{${Object.keys(tools)}}`, steps[step][2]?.[0])(tools);
    const run = (running[step] ??= loops[step](inputs, patience));
    do {
      const { done, value } = run.next();
      if (done) return { kind: "o", shape: [], data: value };
    } while (Date.now() < deadline);
    return undefined;
  }

  /** @type {(step: number, inputs: any[], deadline: number) => Value | Error | undefined} */
  function compute(step, inputs, deadline) {
    const [operation, , options = []] = steps[step];
    // A loop may never use the input that failed.
    if (operation === "loop") return runLoop(step, inputs, deadline);
    for (const input of inputs) if (input instanceof Error && (operation !== "has_failed" || input.cause)) return input;
    if (operation === "select") return inputs[1];
    if (operation === "result") return inputs[0].data[options[0]];
    if (operation === "table") {
      const entry = /** @type {(index: number) => Value} */ (tables.get(step));
      return entry(inputs.reduce((index, key, axis) => index * options[0][axis] + key.data[0], 0));
    }
    if (operation !== "control" && operation !== "position")
      return (OPERATIONS[operation] ?? tools[operation])(...options, ...inputs);
    const control = controls[options[0]];
    const position = positions.get(control.name);
    return operation === "control" ? control.arrayAt(position) : scalar("i", control.indexAt(position));
  }

  /** Whether the slot has been computed by the deadline. A graph can be deeper than JavaScript's stack.
   * @type {(slot: number, deadline: number) => boolean} */
  function advance(slot, deadline) {
    const pending = [slots[slot]];
    while (!values[slots[slot]]) {
      const step = pending[pending.length - 1];
      const [operation, all] = steps[step];
      // A branch that is not taken is not computed: it may have no value.
      const test = values[all[0]];
      const arm = !test || test instanceof Error ? [] : [all[test.data[0] ? 1 : 2]];
      const inputs = operation === "select" ? [all[0], ...arm] : all;
      const waiting = pending.length;
      for (const input of inputs) if (!values[input]) pending.push(input);
      if (pending.length > waiting) continue;
      try {
        values[step] ??= compute(
          step,
          inputs.map((input) => values[input]),
          deadline,
        );
      } catch (error) {
        values[step] = /** @type {Error} */ (error); // it is thrown again when something that needs it is read
      }
      if (!values[step]) return false;
      pending.pop();
    }
    return true;
  }

  /** @param {number} slot */
  function evaluate(slot) {
    advance(slot, Infinity);
    const value = values[slots[slot]];
    if (value instanceof Error) throw value;
    return /** @type {Value} */ (value);
  }

  const hasLoops = steps.some(([operation]) => operation === "loop");
  /** Resolves when the page has had its turn, and the loops may go on. @type {Promise<void> | undefined} */
  let pause;
  let slice = BRIEF;
  let spent = 0; // milliseconds of loops since the last move

  /** Run the slots' loops for one slice, unless this turn's slice is used up. Returns whether they are done.
   * @param {number[]} wanted */
  function runsInTime(wanted) {
    if (!hasLoops || wanted.every((slot) => values[slots[slot]])) return true;
    if (pause) return false;
    const started = Date.now();
    const isDone = wanted.every((slot) => advance(slot, started + slice));
    spent += Date.now() - started;
    slice = isDone && spent < BRIEF ? BRIEF : SLICE;
    if (!isDone) pause = new Promise((resolve) => setTimeout(() => resolve((pause = undefined))));
    return isDone;
  }

  /** @param {number[]} wanted */
  const isUnpacked = (wanted) => wanted.every((slot) => tablesOf(slot).every((step) => tables.has(step)));

  return {
    hasLoops,
    controls: new Map(controls.map((control) => [control.name, control])),
    variables: new Map(Object.entries(variables)),
    /** @param {string} name @returns {any} */
    position: (name) => positions.get(name),
    /** @type {(name: string, position: Position) => void} */
    move(name, position) {
      if (positions.get(name) === position) return;
      positions.set(name, position);
      spent = 0;
      for (const step of dependents.get(name) ?? []) values[step] = running[step] = undefined;
    },
    /** How precise the slot's values are: only those that are merely drawn may be rounded. @param {number} slot */
    precision: (slot) => loose[slot] ?? "exact",
    /** @param {number} slot */
    controlsOf: (slot) => [...controlsOfStep[slots[slot]]],
    /** Whether these slots can be read without a wait. @param {Iterable<number>} wanted */
    prepared: (wanted) => isUnpacked([...wanted]) && runsInTime([...wanted]),
    /** Unpack the tables that these slots need, and run their loops a slice at a time. If a control moves meanwhile,
     * the loops that follow it start again. @param {Iterable<number>} wanted */
    async prepare(wanted) {
      await unpack(wanted);
      while (!runsInTime([...wanted])) await pause;
    },
    unpack,
    evaluate,
    /** A scalar, or a flat array that is the same object until it changes. @param {number} slot @returns {any} */
    read(slot) {
      const value = evaluate(slot);
      return value.shape.length ? flat(value) : flat(value)[0];
    },
    /** The shape to which these slots broadcast. @param {number[]} wanted */
    shapeOf: (wanted) => commonShape(wanted.map(evaluate)),
    /** A flat array, broadcast to a shape. @param {number} slot @param {number[]} shape @returns {any} */
    column: (slot, shape) => flat(broadcast(evaluate(slot), shape)),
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
