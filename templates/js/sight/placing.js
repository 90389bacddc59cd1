/** Where in the window a floating figure is largest without covering what the reader is working. */

import { clamp } from "../dom.js";

/**
 * @typedef {import("./view.js").Shape} Shape
 * @typedef {import("./view.js").View} View
 * @typedef {{box: DOMRect, layout: string, picture: number, scale: number}} Place `picture` is the chart's height in it
 */

const GAP = 6; // around the frame
const PADDING = 7; // inside it, with its border
const TOOLS = 31; // the row of buttons under a chart
const CLEAR = 0.8; // a scale that it is not worth covering more of the text to improve
const LEGIBLE = 0.7; // and one that it is not worth scrolling to improve
const FARTHEST = 400; // from what is kept
const NARROWEST = 240;
const SLIVER = 140; // so narrow a strip of text beside the frame is better covered

/** The window, below the header that holds on to its top. */
export function windowBox() {
  const top = Math.max(0, document.querySelector(".masthead")?.getBoundingClientRect().bottom ?? 0);
  return new DOMRect(0, top, document.documentElement.clientWidth, innerHeight - top);
}

/** @param {View} view @param {HTMLElement} worked @returns {Place} */
export function placeBeside(view, worked) {
  const sentence = worked.closest("li, p, figcaption, .equation, .controls") ?? worked;
  const search = () => [sentence, worked].flatMap((kept) => placesAround(view, kept.getBoundingClientRect()));
  const choose = (/** @type {Place[]} */ places) =>
    places.find(({ scale }) => scale >= CLEAR) ?? places.reduce((a, b) => (b.scale > a.scale ? b : a));
  const place = slid(view, worked.getBoundingClientRect()) ?? choose(search());
  if (place.scale >= LEGIBLE || worked.matches(".control, .reset")) return place;
  // In a short window, a sentence in the middle leaves too little room on either side, so it goes to the foot.
  const { height, bottom } = windowBox();
  const lowest = Math.min(sentence.getBoundingClientRect().bottom, worked.getBoundingClientRect().bottom + height / 8);
  scrollBy(0, lowest + GAP - bottom);
  return choose(search());
}

/** A chart that is partly in view only slides the rest of the way, if nothing stands there.
 * @param {View} view @param {DOMRect} kept @returns {Place | undefined} */
function slid(view, kept) {
  const [window, { left, top, right, bottom, width, height }] = [windowBox(), view.box()];
  const tall = height + TOOLS + 2 * PADDING;
  if (!view.shapes.length || bottom < window.top || top > window.bottom || tall + GAP > window.height) return;
  const box = new DOMRect(
    left - PADDING,
    clamp(top, window.top + GAP, window.bottom - tall),
    width + 2 * PADDING,
    tall,
  );
  const isClear = kept.left >= right || kept.right <= left || kept.top >= box.bottom || kept.bottom <= box.top;
  return isClear ? { box, layout: "", picture: height, scale: 1 } : undefined;
}

/** The best place on each side of a box: right, above, below and left. @param {View} view @param {DOMRect} kept */
function placesAround(view, kept) {
  const { top, right, bottom, width, height } = windowBox();
  const rooms = [
    new DOMRect(kept.right, top, right - kept.right, height),
    new DOMRect(0, top, width, kept.top - top),
    new DOMRect(0, kept.bottom, width, bottom - kept.bottom),
    new DOMRect(0, top, kept.left, height),
  ];
  return rooms.map((room) => {
    const places = view.shapes.length ? view.shapes.map((shape) => chartIn(room, shape)) : [tableIn(room, view)];
    const place = places.reduce((a, b) => (b.scale > a.scale ? b : a));
    const { box } = place;
    if (room.width - box.width < SLIVER) box.width = room.width - 2 * GAP;
    // Against the window's edge, where it covers least of what is being read, and level with what is kept.
    box.x = clamp(kept.left + (kept.width - box.width) / 2, room.left + GAP, room.right - GAP - box.width);
    box.y = clamp(kept.top + (kept.height - box.height) / 2, room.top + GAP, room.bottom - GAP - box.height);
    if (room.top === top && room.height < height) box.y = top + GAP;
    if (room.left > 0) box.x = Math.min(room.right - GAP - box.width, room.left + FARTHEST);
    else if (room.right < right) box.x = Math.max(GAP, room.right - box.width - FARTHEST);
    if (room.top > top) box.y = bottom - GAP - box.height;
    return place;
  });
}

/** @param {DOMRect} room @param {Shape} shape @returns {Place} */
function chartIn(room, { layout, width, height }) {
  const [across, down] = [room.width, room.height - TOOLS].map((length) => length - 2 * (GAP + PADDING));
  const scale = across < NARROWEST ? 0 : clamp(Math.min(across / width, down / height), 0, 1);
  const [wide, picture] = [Math.max(NARROWEST, width * scale), height * scale];
  return { box: new DOMRect(0, 0, wide + 2 * PADDING, picture + TOOLS + 2 * PADDING), layout, picture, scale };
}

/** A table may grow to fill its room, and then scrolls. Its `scale` is the share that shows. @param {DOMRect} room @param {View} view @returns {Place} */
function tableIn(room, view) {
  const [across, down] = [view.box().width + 2 * PADDING, view.box().height + 2 * PADDING];
  const box = new DOMRect(0, 0, Math.min(across, room.width - 2 * GAP), Math.max(0, room.height - 2 * GAP));
  return { box, layout: "", picture: 0, scale: box.width < across * CLEAR ? 0 : Math.min(1, box.height / down) };
}
