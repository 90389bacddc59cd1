/** While the reader works a control whose figure is out of sight, that figure floats in the window beside it. */

import { all, make } from "./dom.js";
import { placeBeside, windowBox } from "./sight/placing.js";
import { View } from "./sight/view.js";

/** @typedef {import("./page.js").Page} Page */

const WORKED = ".control, .reset, .set-link, .live[data-drag]";
const SCROLL_TO_LEAVE = 48; // pixels

/** @param {Page} page */
export function keepFiguresInSight(page) {
  const views = all(".view > :is(.chart, .live-table)").map((content) => new View(page, content));
  /** What the reader last touched, until it moves a control. @type {HTMLElement | null} */
  let touched = null;
  /** Whether its figure was in sight when a key was pressed on it. */
  let wasInSight = false;
  /** What made the latest move, if the reader did. @type {HTMLElement | null} */
  let latest = null;
  /** @type {{view: View, frame: HTMLElement, worked: HTMLElement, top: number, width: number, length: number} | undefined} */
  let floating;

  /** The control whose figure the reader has sent back. @type {HTMLElement | undefined} */
  let declined;

  const reflows = new ResizeObserver(followControl);

  /**
   * The control has moved in the window. If the text above it changed length, the page scrolls to keep it clear of
   * the frame. If the reader scrolled on, the figure goes back. A browser reports either in either way, or both at once.
   */
  function followControl() {
    if (!floating) return;
    const drift = floating.worked.getBoundingClientRect().top - floating.top;
    const change = Math.abs(document.body.offsetHeight - floating.length);
    floating.length = document.body.offsetHeight;
    if (change && Math.abs(drift) < change + innerHeight / 3) scrollBy(0, drift);
    else if (Math.abs(drift) > SCROLL_TO_LEAVE) putBack();
  }

  function decline() {
    declined = floating?.worked ?? declined;
    putBack();
  }

  function putBack() {
    if (!floating) return;
    const { view, frame, worked } = floating;
    if (frame.contains(document.activeElement))
      (worked.querySelector("input") ?? worked).focus({ preventScroll: true });
    frame.replaceWith(view.content);
    view.release();
    reflows.disconnect();
    floating = undefined;
  }

  /** @param {HTMLElement} worked @param {string[]} names */
  function bringIntoSight(worked, names, isKnownInSight = false) {
    if (floating?.worked === worked || declined === worked) return;
    declined = undefined;
    putBack();
    if (isKnownInSight) return;
    const view = drivenView(views, worked, names);
    // The keyboard can work a control that has slid under the masthead.
    const whole = new DOMRect(0, 0, innerWidth, innerHeight);
    if (!view || !overlap(worked.getBoundingClientRect(), whole) || isInSight(view)) return;
    const frame = float(view, worked);
    const close = make("button", { type: "button", className: "put-back", onclick: decline }, "×");
    close.setAttribute("aria-label", page.word("close"));
    frame.append(close);
    const { top } = worked.getBoundingClientRect();
    floating = { view, frame, worked, top, width: innerWidth, length: document.body.offsetHeight };
    reflows.observe(document.body);
  }

  /** @param {Event} event */
  function notice({ type, target }) {
    if (!(target instanceof Element) || floating?.frame.contains(target)) return;
    // A click also ends a drag, and then starts nothing.
    if (type !== "click" || !target.matches("[type=range], [role=slider]")) touched = target.closest(WORKED);
    // Once a key has moved the control, measuring would lay the page out again.
    const view = type === "keydown" && touched && !floating && drivenView(views, touched, controlsOf(touched));
    wasInSight = Boolean(view && isInSight(view));
    if (!floating || floating.worked.contains(target)) return;
    const covered =
      type === "focusin" && overlap(target.getBoundingClientRect(), floating.frame.getBoundingClientRect());
    if (covered || (type === "click" && !touched)) putBack();
  }

  for (const type of ["pointerdown", "keydown", "click", "focusin"]) addEventListener(type, notice, true);
  page.subscribeFirst(({ changed }) => {
    if (latest && changed.size && !controlsOf(latest).some((name) => changed.has(name))) latest = null;
    if (!touched) return;
    const names = controlsOf(touched);
    if (changed.size && !names.some((name) => changed.has(name))) return;
    bringIntoSight((latest = touched), names, wasInSight);
    touched = null;
  });
  // The move has chosen another of a figure's views.
  document.addEventListener("switched", () => {
    if (floating?.view.home.closest("[hidden]")) putBack();
    const check = () => latest && bringIntoSight(latest, controlsOf(latest));
    check();
    // While it was hidden the window may have changed, and it takes its new layout only as it is drawn.
    if (latest) drivenView(views, latest, controlsOf(latest))?.content.addEventListener("drawn", check, { once: true });
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && decline());
  addEventListener("beforeprint", putBack);
  addEventListener("resize", () => floating?.width !== innerWidth && putBack());
  addEventListener("scroll", followControl);
}

/** @param {HTMLElement} worked @returns {string[]} */
function controlsOf(worked) {
  if (worked.matches(".reset")) return all(".control", worked.parentElement ?? worked).flatMap(controlsOf);
  const { set, control, drag } = worked.dataset;
  return set ? Object.keys(JSON.parse(set)) : [String(control ?? drag)];
}

/**
 * Of the views that follow these controls: the one in the same figure, else a chart before a table, then the one that
 * follows the most of them, then the nearest.
 * @param {View[]} views @param {HTMLElement} worked @param {string[]} names
 */
function drivenView(views, worked, names) {
  const { top } = worked.getBoundingClientRect();
  const ranked = views
    .filter(({ home }) => home.offsetHeight && !home.closest("details:not([open])"))
    .map((view) => {
      const box = view.box();
      const shared = names.filter((name) => view.controls.includes(name)).length;
      const distance = isWhole(box) ? 0 : Math.max(box.top - top, top - box.bottom);
      const own = Number(view.home.closest("figure")?.contains(worked));
      return { view, own, chart: Math.sign(view.shapes.length), shared, distance };
    })
    .filter(({ shared }) => shared)
    .sort((a, b) => b.own - a.own || b.chart - a.chart || b.shared - a.shared || a.distance - b.distance);
  return ranked[0]?.view;
}

/** @param {DOMRect} box */
function isWhole({ top, bottom }) {
  const window = windowBox();
  return top >= window.top - 1 && bottom <= window.bottom + 1;
}

/** One that is taller than the window is best left where it is, once it fills half of it. @param {View} view */
function isInSight(view) {
  const [box, window] = [view.box(), windowBox()];
  const shown = Math.min(box.bottom, window.bottom) - Math.max(box.top, window.top);
  return isWhole(box) || (box.height > window.height && shown > window.height / 2);
}

/** @param {DOMRect} a @param {DOMRect} b */
function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** Lift a view out of the text. @param {View} view @param {HTMLElement} worked */
function float(view, worked) {
  const { content } = view;
  const { box, layout, picture } = placeBeside(view, worked);
  const frame = make("div", { className: "afloat" });
  frame.dataset.layout = layout;
  frame.style.cssText = `left:${box.left}px;top:${box.top}px;width:${box.width}px;max-height:${box.height}px;--picture:${picture}px`;
  view.hold();
  content.replaceWith(frame);
  frame.append(make("div", { tabIndex: view.shapes.length ? -1 : 0 }, content));
  return frame;
}
