/** Runs the steps that figures/dataflow.py wrote. A step is computed again only when one of its inputs has changed. */

import {
  bandspace,
  choose,
  clamp,
  extent,
  format,
  grouped,
  indexof,
  inrange,
  isValid,
  join,
  length,
  lerp,
  neighbour,
  peek,
  pick,
  sorted,
  span,
  stack,
  toNumber,
} from "./library.js";
import { categories, continuous, discrete } from "./scales.js";

/** @typedef {[form: string, code: string, inputs: number[]] | [kind: string, name: string, column?: string]} Step */

const LIBRARY = {
  ...{ bandspace, choose, clamp, extent, format, indexof, inrange, isValid, join, length, lerp, peek, span, toNumber },
  ...{ neighbour, pick, grouped, sorted, stack, categories, continuous, discrete },
};

const ROWS = "for(let i=0;i<$0;i++)";

/** Each step gets a loop of its own, which the browser can then compile for the types that it meets there.
 * @type {Record<string, (code: string) => string>} */
const FORMS = {
  value: (code) => `return ${code}`,
  each: (code) => `const all=Array($0);${ROWS}all[i]=${code};return all`,
  where: (code) =>
    `let kept=null;${ROWS}if(${code})kept?.push(i);else kept??=Array.from({length:i},(_,row)=>row);return kept`,
  extent: (code) =>
    `let low=1/0,high=-1/0;${ROWS}{const v=toNumber(${code});if(v!==null){if(v<low)low=v;if(v>high)high=v}}` +
    "return isFinite(low)&&isFinite(high)?[low,high]:[undefined,undefined]",
};

/** Short lists, such as the ends of an axis, count as unchanged if their items are. @type {(a: any, b: any) => boolean} */
const same = (a, b) =>
  Object.is(a, b) ||
  (Array.isArray(a) && a.length < 50 && a.length === b?.length && a.every((item, at) => Object.is(item, b[at])));

export class Steps {
  /** @type {any[]} */
  values = [];
  /** The run in which each value last changed. @type {number[]} */
  changedAt = [];
  runs = 0;
  /** The last run that did not fail half way. */
  #completed = 0;
  #steps;
  #functions;

  /** @param {Step[]} steps */
  constructor(steps) {
    this.#steps = steps;
    const sources = steps.map(([form, code, inputs]) =>
      Array.isArray(inputs) ? `(${inputs.map((_, at) => `$${at}`)})=>{${FORMS[form](code)}}` : "null",
    );
    this.#functions = new Function(`{${Object.keys(LIBRARY)}}`, `return[${sources}]`)(LIBRARY);
  }

  /** @param {(kind: string, name: string, column: string) => unknown} supply gives what the page supplies */
  run(supply) {
    const { values, changedAt } = this;
    const run = ++this.runs;
    this.#steps.forEach(([kind, name, inputs], at) => {
      const compute = this.#functions[at];
      const from = /** @type {number[]} */ (inputs);
      if (compute && this.#completed && !from.some((input) => changedAt[input] > this.#completed)) return;
      const value = compute ? compute(...from.map((input) => values[input])) : supply(kind, name, String(inputs));
      if (changedAt[at] && same(value, values[at])) return;
      values[at] = value;
      changedAt[at] = run;
    });
    this.#completed = run;
  }
}
