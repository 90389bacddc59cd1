/** Dragging on a chart sets the controls that its axes stand for. */

import { clamp } from "../dom.js";
import { onDrag } from "../widgets/pointer.js";

/** @type {Record<string, [string, number]>} */
export const ARROWS = { ArrowLeft: ["x", -1], ArrowRight: ["x", 1], ArrowDown: ["y", -1], ArrowUp: ["y", 1] };

/** @param {import("./index.js").Figure} figure */
export function startDragging(figure) {
  const { page, plan, stage } = figure;
  const dragged = Object.entries(plan.drag);
  stage.ariaDescription = page.word(dragged.length ? "chart_drag_keys" : "chart_keys");
  if (!dragged.length) return;
  if (plan.turns) return startTurning(page, plan.drag, stage);

  /** @type {Record<string, number>} */
  let before = {};
  // The browser cancels a touch that turns out to be a scroll.
  stage.addEventListener("pointercancel", () => page.move(before));
  onDrag(page, stage, (press) => {
    before = Object.fromEntries(dragged.map(([, name]) => [name, page.model.position(name)]));
    const readers = dragged.map(([axis, name]) => ({ name, read: axisReader(figure, axis, press) }));
    return (event) => {
      const positions = readers.map(({ name, read }) => [name, page.control(name).nearest(read?.(event))]);
      page.move(Object.fromEntries(positions.filter(([, position]) => position !== undefined)), { dragging: true });
    };
  });
  stage.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS) || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const [axis, step] = ARROWS[event.key];
    const name = plan.drag[axis] ?? dragged[0][1];
    page.move({ [name]: clamp(Number(page.model.position(name)) + step, 0, page.control(name).count - 1) });
  });
}

/**
 * A surface turns with the pointer, half way round for a drag across the figure. Its sliders step by one degree.
 * @param {import("../page.js").Page} page @param {Record<string, string>} names @param {HTMLElement} stage
 */
function startTurning(page, names, stage) {
  const now = () => [names.x, names.y].map((name) => Number(page.model.position(name)));
  /** @type {(from: number[], right: number, down: number) => Record<string, number>} */
  const turned = ([round, up], right, down) => ({
    [names.x]: (((round - Math.round(right)) % 360) + 360) % 360,
    [names.y]: clamp(up + Math.round(down), 0, 180),
  });
  onDrag(page, stage, (press) => {
    const [from, rate] = [now(), 180 / Math.min(stage.clientWidth, 500)];
    return ({ clientX, clientY }) =>
      page.move(turned(from, (clientX - press.clientX) * rate, (clientY - press.clientY) * rate), { dragging: true });
  });
  stage.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS) || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const [axis, step] = ARROWS[event.key];
    page.move(turned(now(), axis === "x" ? 5 * step : 0, axis === "y" ? -5 * step : 0));
  });
}

/**
 * The value under a pointer, on an axis as it stood at the press, so that an axis which follows the control cannot run away.
 * Of several panels, those count whose axis shows the same as the largest one's; of these, the nearest.
 * @param {import("./index.js").Figure} figure @param {string} name @param {PointerEvent} press
 */
function axisReader(figure, name, press) {
  const panels = figure.panels().flatMap(({ left, top, width, height, x, y }) => {
    const axis = name === "x" ? x : y;
    const [across, down] = [press.clientX - left, press.clientY - top];
    const distance = Math.hypot(across - clamp(across, 0, width), down - clamp(down, 0, height));
    return axis ? [{ axis, distance, area: width * height }] : [];
  });
  const domain = String(panels.toSorted((a, b) => b.area - a.area)[0]?.axis.domain);
  const [panel] = panels.filter(({ axis }) => String(axis.domain) === domain).sort((a, b) => a.distance - b.distance);
  return (/** @type {PointerEvent} */ event) => panel?.axis.value(name === "x" ? event.clientX : event.clientY);
}
