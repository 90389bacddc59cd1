// The operations that work element by element, as numpy's of the same names do.

import { commonKind, map } from "./arrays.js";
import { betainc, betaincinv, gammaln, gammaTail } from "./special.js";

/** @typedef {import("./arrays.js").Value} Value */
/** @typedef {Record<string, (a: any, b: any, c: any) => any>} Kernels */

/** Python's: the result has the sign of the divisor. @type {(a: number, b: number) => number} */
function remainder(a, b) {
  const rest = a % b;
  return rest === 0 ? (b < 0 ? -0 : 0) : rest < 0 !== b < 0 ? rest + b : rest;
}

/** Python's, which is not floor(a / b): 1 // 0.1 is 9. @type {(a: number, b: number) => number} */
function floorDivide(a, b) {
  if (b === 0) return a / b;
  const rest = a % b;
  const quotient = (a - rest) / b - (rest !== 0 && rest < 0 !== b < 0 ? 1 : 0);
  return quotient === 0 ? 0 * (a / b) : Math.floor(quotient) + (quotient - Math.floor(quotient) > 0.5 ? 1 : 0);
}

/** @type {(a: number, b: number) => number} */
function wholePower(a, b) {
  let result = b < 0 ? NaN : 1;
  for (; b > 0; b = Math.floor(b / 2), a *= a) if (b % 2) result *= a;
  return result;
}

/** @type {(a: number, b: number) => number} */
const power = (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : Math.pow(a, b));

/** @type {(a: number, b: number) => boolean} */
const fit32 = (a, b) => (a | 0) === a && (b | 0) === b;

/** The kind of the result is that of the inputs. @type {Kernels} */
export const KEEPING = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  maximum: (a, b) => Math.max(a, b),
  minimum: (a, b) => Math.min(a, b),
  negative: (a) => -a,
  absolute: Math.abs,
  sign: (a) => Math.sign(a) + 0,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  bitwise_and: (a, b) => (fit32(a, b) ? a & b : Number(BigInt(a) & BigInt(b))),
  bitwise_or: (a, b) => (fit32(a, b) ? a | b : Number(BigInt(a) | BigInt(b))),
  bitwise_xor: (a, b) => Number(BigInt(a) ^ BigInt(b)),
};

/** @type {Kernels} */
const OF_FLOATS = { floor_divide: floorDivide, remainder, fmod: (a, b) => a % b, power };

/** The same of whole numbers, where a divisor of 0 gives 0. @type {Kernels} */
const OF_INTEGERS = {
  floor_divide: (a, b) => b && (Math.abs(a) < 2 ** 50 ? Math.floor(a / b) : floorDivide(a, b)),
  remainder: (a, b) => b && (Math.abs(a) < 2 ** 50 ? a - Math.floor(a / b) * b : remainder(a, b)),
  fmod: (a, b) => b && a % b,
  power: wholePower,
  invert: (a) => -a - 1,
};

/** @type {Kernels} */
const TESTING = {
  less: (a, b) => a < b,
  less_equal: (a, b) => a <= b,
  equal: (a, b) => a === b,
  not_equal: (a, b) => a !== b,
  isnan: Number.isNaN,
  isfinite: Number.isFinite,
};

/** @type {Kernels} */
const FLOATING = {
  divide: (a, b) => a / b,
  rint: (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a)),
  hypot: (a, b) => Math.hypot(a, b),
  gammaln,
  gammainc: (a, x) => gammaTail(false, a, x),
  gammaincc: (a, x) => gammaTail(true, a, x),
  betainc,
  betaincinv,
};
const math = /** @type {any} */ (Math);
for (const name of "sqrt cbrt exp expm1 log log1p log2 log10 sin cos tan sinh cosh tanh".split(" "))
  FLOATING[name] = math[name];
for (const name of "sin cos tan tan2 sinh cosh tanh".split(" ")) FLOATING[`arc${name}`] = math[`a${name}`];

/** What an operation does to each element, given the kind of its result. @type {(name: string, kind: string) => any} */
export function kernel(name, kind) {
  if (name === "cast") return kind === "i" ? Math.trunc : kind === "b" ? (/** @type {number} */ a) => a !== 0 : Number;
  if (name === "invert" && kind === "b") return (/** @type {number} */ a) => !a;
  return KEEPING[name] ?? TESTING[name] ?? FLOATING[name] ?? (kind === "f" ? OF_FLOATS : OF_INTEGERS)[name];
}

/** @type {Record<string, (...inputs: any[]) => Value>} */
export const ELEMENTWISE = {
  where: (test, a, b) => map(commonKind([a, b]), (t, x, y) => (t !== 0 ? x : y), [test, a, b]),
  cast: (kind, x) => (x.kind === kind ? x : map(kind, kernel("cast", kind), [x])),
  approximate: (x) => x,
  number: (x) => (x.kind === "b" ? { ...x, kind: "i" } : x),
};

/** @type {(kernels: Kernels, kindOf: (inputs: Value[]) => Value["kind"]) => void} */
function define(kernels, kindOf) {
  for (const name of Object.keys(kernels))
    ELEMENTWISE[name] = (...inputs) => map(kindOf(inputs), kernel(name, kindOf(inputs)), inputs);
}
define({ ...KEEPING, invert: OF_INTEGERS.invert }, commonKind);
define(TESTING, () => "b");
define(FLOATING, () => "f");
define(OF_FLOATS, (inputs) => (commonKind(inputs) === "f" ? "f" : "i"));
