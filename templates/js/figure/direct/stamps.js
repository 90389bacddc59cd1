/** Paints many equal symbols by stamping their pixels, which takes a tenth of the time of filling each outline. */

import { make } from "../../dom.js";

/** For each place within a pixel, the pixels that a symbol covers: across, down, and how much, up to 255. @typedef {Int32Array[]} Stamp */

const PLACES = 4; // across a pixel

/** @param {string} outline @param {number} reach in the picture's pixels @param {number} zoom @param {number} [weight] of a stroke; none for a fill @returns {Stamp} */
export function stampOf(outline, reach, zoom, weight) {
  const half = Math.ceil(reach * zoom) + 1;
  const side = 2 * half + 1;
  const canvas = make("canvas", { width: side, height: side });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.lineWidth = weight ?? 1;
  return Array.from({ length: PLACES ** 2 }, (_, place) => {
    context.resetTransform();
    context.clearRect(0, 0, side, side);
    context.setTransform(
      zoom,
      0,
      0,
      zoom,
      half + (place % PLACES) / PLACES,
      half + Math.floor(place / PLACES) / PLACES,
    );
    context[weight ? "stroke" : "fill"](new Path2D(outline));
    const { data } = context.getImageData(0, 0, side, side);
    const covered = [];
    for (let at = 0; at < side * side; at++) {
      if (data[4 * at + 3]) covered.push((at % side) - half, Math.floor(at / side) - half, data[4 * at + 3]);
    }
    return Int32Array.from(covered);
  });
}

/**
 * @param {Uint32Array} pixels @param {number} width of a row of them
 * @param {number[]} box left, top, right and bottom, outside which nothing is painted
 * @param {Stamp} stamp @param {number} x @param {number} y @param {number} colour as a pixel with no alpha @param {number} alpha
 */
export function press(pixels, width, box, stamp, x, y, colour, alpha) {
  const [left, top, right, bottom] = [box[0] | 0, box[1] | 0, box[2] | 0, box[3] | 0];
  if (!(Math.abs(x) < 1e6 && Math.abs(y) < 1e6)) return;
  const across = Math.round(x * PLACES) | 0;
  const down = Math.round(y * PLACES) | 0;
  const covered = stamp[(across & 3) + PLACES * (down & 3)];
  const strength = Math.round(alpha * 257) | 0;
  for (let k = 0; k < covered.length; k += 3) {
    const column = (across >> 2) + covered[k];
    const row = (down >> 2) + covered[k + 1];
    if (column < left || column >= right || row < top || row >= bottom) continue;
    const at = row * width + column;
    const old = pixels[at] | 0;
    const own = covered[k + 2] * strength; // out of 65,535
    const under = old >>> 24;
    const total = under + (((255 - under) * own + 32768) >> 16);
    const isAlike = !under || (old & 0xffffff) === colour;
    pixels[at] = (total << 24) | (isAlike ? colour : mixed(old, colour, Math.min(own / 257 / total, 1)));
  }
}

/** @type {(old: number, colour: number, share: number) => number} */
function mixed(old, colour, share) {
  let result = 0;
  for (let shift = 0; shift < 24; shift += 8) {
    const from = (old >> shift) & 255;
    result |= (from + (((colour >> shift) & 255) - from) * share + 0.5) << shift;
  }
  return result;
}
