// Runs a page's model at build time, in a JavaScript engine that is not a browser.
// Another browser's `exp` or `sin` may differ in the last bit. `noise` stands in for that: 0 for none, or its sign.

import { createModel } from "./model/index.js";
import { OPERATIONS } from "./model/operations.js";

const host = /** @type {any} */ (globalThis);
const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const SEXTETS = new Uint8Array(128).map((_, code) => ALPHABET.indexOf(String.fromCharCode(code)));
const PATIENCE = 5e7; // operations of a `while` loop: far fewer than in a page, since many positions are tried

host.TextDecoder = class {
  /** @param {ArrayBuffer} bytes */
  decode = (bytes) => Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join("");
};
for (const name of ["matmul", "interp"]) {
  const exact = OPERATIONS[name];
  OPERATIONS[name] = (...inputs) => {
    const result = exact(...inputs);
    return host.noise ? { ...result, data: result.data.map(host.nudged) } : result;
  };
}

/** The tables come inflated. @param {string} base64 */
async function unzip(base64) {
  const bytes = new Uint8Array((base64.length * 3) >> 2);
  for (let i = 0, at = 0; i < base64.length; i += 4) {
    let bits = 0;
    for (let k = 0; k < 4; k++) bits = (bits << 6) | (SEXTETS[base64.charCodeAt(i + k)] & 63);
    for (const shift of [16, 8, 0]) bytes[at++] = bits >> shift;
  }
  return bytes.buffer;
}

/** @type {(first: any, second: any) => boolean} */
function differ(first, second) {
  if (first instanceof Error || second instanceof Error) return first instanceof Error !== second instanceof Error;
  if (String(first.shape) !== String(second.shape)) return true;
  const [a, b] = [first.data, second.data];
  let scale = 1e-3;
  if (first.kind === "f") for (const x of a) if (Math.abs(x) > scale && Number.isFinite(x)) scale = Math.abs(x);
  for (let i = 0; i < a.length; i++) {
    if (a[i] === b[i] || (a[i] !== a[i] && b[i] !== b[i])) continue;
    if (first.kind !== "f" || !(Math.abs(a[i] - b[i]) <= 1e-6 * scale)) return true;
  }
  return false;
}

/** @param {any} data a model, in which every step is a slot */
export async function open(data) {
  const names = data.controls.map((/** @type {any} */ control) => control.name);
  /** @type {Record<string, Promise<ArrayBuffer>>} */
  const inflated = {};
  const options = { patience: PATIENCE, unzip: (/** @type {string} */ text) => (inflated[text] ??= unzip(text)) };
  const models = Object.fromEntries([-1, 0, 1].map((noise) => [noise, createModel(data, options)]));
  for (const model of Object.values(models)) await model.unpack();

  /** @type {(positions: any[], steps: number[], noise: number) => any[]} */
  function valuesAt(positions, steps, noise) {
    const model = models[noise];
    positions.forEach((position, index) => model.move(names[index], position));
    [host.noise, host.seed] = [noise, 1];
    const values = steps.map((step) => {
      try {
        return model.evaluate(step);
      } catch (error) {
        return error;
      }
    });
    host.noise = 0;
    return values;
  }

  /** @type {any[]} */
  let numbers = [];
  return {
    /** What each value is; its numbers then come from `numbers`. @type {(states: any[][], steps: number[], noise: number) => string} */
    read(states, steps, noise) {
      const values = states.flatMap((positions) => valuesAt(positions, steps, noise));
      numbers = values.filter((value) => value.data instanceof Float64Array).map(({ data }) => data);
      return JSON.stringify(
        values.map((value) => {
          if (value instanceof Error) return ["e", String(value.cause ?? ""), value.message];
          return [value.kind, value.shape, value.kind === "s" ? value.data : value.data.length];
        }),
      );
    },
    numbers() {
      const all = new Float64Array(numbers.reduce((count, { length }) => count + length, 1));
      numbers.reduce((at, part) => (all.set(part, at), at + part.length), 0);
      return all.buffer;
    },
    /** The first state at which each step fails, is endless, or turns on a last bit, and each test is true and false.
     * @type {(states: any[][], steps: number[], tests: number[], nudge: boolean) => string} */
    scan(states, steps, tests, nudge) {
      /** @type {Record<string, number>} */
      const found = {};
      let endless = 0;
      for (const [index, positions] of states.entries()) {
        const values = valuesAt(positions, steps, 0);
        values.forEach(
          (value, at) => value instanceof Error && (found[`${value.cause ?? "fails"} ${steps[at]}`] ??= index),
        );
        if (values.some((value) => value.cause)) {
          if (++endless > 2) break;
          continue;
        }
        valuesAt(positions, tests, 0).forEach(
          (test, at) => test.data && (found[`${Boolean(test.data[0])} ${tests[at]}`] ??= index),
        );
        for (const noise of nudge ? [-1, 1] : [])
          valuesAt(positions, steps, noise).forEach(
            (value, at) => differ(values[at], value) && (found[`tips ${steps[at]}`] ??= index),
          );
      }
      return JSON.stringify(found);
    },
  };
}
