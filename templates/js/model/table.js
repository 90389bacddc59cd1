// Reading a table of precomputed values, as generator/engine/emit/packing.py writes it.

import { sizeOf } from "./arrays.js";

/** @typedef {import("./arrays.js").Value} Value */

/** @type {(planes: Uint8Array, count: number, width: number, differences: number) => Float64Array} */
function readStream(planes, count, width, differences) {
  const numbers = new Float64Array(count);
  if (differences < 0) {
    const bytes = new Uint8Array(numbers.buffer);
    for (let plane = 0; plane < 8; plane++)
      for (let i = 0; i < count; i++) bytes[i * 8 + plane] = planes[plane * count + i];
    return numbers;
  }
  for (let i = 0; i < count; i++) {
    let folded = 0;
    for (let plane = width - 1; plane >= 0; plane--) folded = folded * 256 + planes[plane * count + i];
    numbers[i] = folded % 2 ? -(folded + 1) / 2 : folded / 2;
  }
  for (let pass = 0; pass < differences; pass++) for (let i = 1; i < count; i++) numbers[i] += numbers[i - 1];
  return numbers;
}

/** @type {(base64: string) => Promise<ArrayBuffer>} */
export async function inflate(base64) {
  const binary = atob(base64);
  const deflated = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) deflated[i] = binary.charCodeAt(i);
  const inflater = new DecompressionStream("deflate-raw");
  const writer = inflater.writable.getWriter();
  const [body] = await Promise.all([readAll(inflater.readable), writer.write(deflated), writer.close()]);
  return body;
}

/** A `Response` would do this too, but gives its answer in a later task, which a frame can delay.
 * @param {ReadableStream<Uint8Array>} stream */
async function readAll(stream) {
  const reader = stream.getReader();
  const chunks = [];
  for (let read; !(read = await reader.read()).done;) chunks.push(read.value);
  const bytes = new Uint8Array(chunks.reduce((sum, { length }) => sum + length, 0));
  chunks.reduce((at, chunk) => (bytes.set(chunk, at), at + chunk.length), 0);
  return bytes.buffer;
}

/** A function from an entry's index to its value. @type {(body: ArrayBuffer) => (index: number) => Value} */
export function readTable(body) {
  let offset = 4 + new DataView(body).getUint32(0, true);
  const [forms, strings, layouts] = JSON.parse(new TextDecoder().decode(body.slice(4, offset)));
  const [order, formOf, exponents, values] = layouts.map((/** @type {number[]} */ [count, width, differences]) => {
    offset += count * width;
    return readStream(new Uint8Array(body, offset - count * width, count * width), count, width, differences);
  });
  const sizes = forms.map((/** @type {any} */ form) => (form ? sizeOf(form[1]) : 0));
  const starts = new Uint32Array(formOf.length + 1);
  for (let i = 0; i < formOf.length; i++) starts[i + 1] = starts[i] + sizes[formOf[i]];

  return (index) => {
    const entry = order.length ? order[index] : index;
    const [kind, shape] = forms[formOf[entry]];
    /** @type {Float64Array} */
    const numbers = values.subarray(starts[entry], starts[entry + 1]);
    if (kind === "s") return { kind, shape, data: Array.from(numbers, (number) => strings[number]) };
    const step = exponents.length ? 2 ** exponents[entry] : 1;
    return { kind, shape, data: step === 1 ? numbers : numbers.map((number) => number * step) };
  };
}
