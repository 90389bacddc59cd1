/** The buttons that lie over a chart's handles. */

import { all, clamp, make, one } from "../dom.js";
import { addPoint, canGrow, chosen, nudged, numbersOf, rangeOf, removePoint, written } from "./values.js";

/**
 * @typedef {import("../page.js").Page} Page
 * @typedef {{pixel: (value: number) => number, value: (pixel: number) => number}} Axis
 * @typedef {{left: number, top: number, width: number, height: number, marks: string[], x: Axis, y: Axis}} Panel
 * @typedef {{name: string, mark: string, label: string, group: HTMLElement, shown: string[]}} Handles those of one control
 */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
const MOST_TAB_STOPS = 12; // a larger set is one stop
const SLOP = 4; // pixels that a press may wander and still be a click
const REACH = 14; // pixels
const DOUBLE_TAP = 400; // milliseconds

export class HandleLayer {
  /** The last tap on a handle. @type {{button: Element, time: number} | undefined} */
  #tap;
  /** A press away from every handle, until it is lifted. @type {PointerEvent | undefined} */
  #onEmptyPlace;
  /** The set that was last moved. @type {Handles | undefined} */
  #worked;

  /** @param {Page} page @param {HTMLElement} chart @param {string[]} names */
  constructor(page, chart, names) {
    this.page = page;
    this.chart = chart;
    this.element = make("div", { className: "handles" });
    const stage = one(".chart-stage", chart);
    stage.after(this.element);
    /** @type {Handles[]} */
    this.sets = names.map((name) => {
      const label =
        document.querySelector(`[data-control="${name}"] [role="group"]`)?.getAttribute("aria-label") || name;
      const group = this.element.appendChild(make("div"));
      const mark = `handles_${[...page.model.controls.keys()].indexOf(name)}_marks`;
      return { name, mark, label, group, shown: [] };
    });
    for (const set of this.sets) set.group.addEventListener("keydown", (event) => this.#key(set, event));
    page.subscribe(({ changed }) => (names.some((name) => changed.has(name)) ? this.place() : undefined));
    new ResizeObserver(() => this.place()).observe(stage);
    chart.addEventListener("pointerdown", (press) => this.#press(press), true);
    // Not `click`, which a browser withholds from a tap that closely follows a quick drag.
    stage.addEventListener("pointerup", (lift) => {
      const press = this.#onEmptyPlace;
      this.#onEmptyPlace = undefined;
      if (press?.pointerId !== lift.pointerId) return;
      if (Math.hypot(lift.clientX - press.clientX, lift.clientY - press.clientY) < 2 * SLOP) this.#click(press);
    });
  }

  /** Every panel that draws these handles: several, if the chart has facets. @param {Handles} set @returns {Panel[]} */
  #panels({ mark }) {
    const panels = /** @type {Panel[]} */ (/** @type {any} */ (this.chart).figure.panels());
    return panels.filter(({ marks, x, y }) => x && y && marks.includes(mark));
  }

  /** Put a button over each handle, touching only those that have moved. */
  place() {
    if (this.chart.closest("[hidden]")) return;
    const { page } = this;
    const origin = this.element.getBoundingClientRect();
    for (const [set, panel] of this.sets.map((set) => /** @type {const} */ ([set, this.#panels(set)[0]]))) {
      const { name, group, shown } = set;
      const numbers = numbersOf(page, name);
      const count = panel ? numbers.length / 2 : 0;
      const isRecounted = count !== group.children.length;
      const hadFocus = group.contains(document.activeElement);
      while (group.children.length > count) group.lastElementChild?.remove();
      shown.length = count;
      for (let index = 0; index < count; index++) {
        const button = /** @type {HTMLElement} */ (
          group.children[index] ?? group.appendChild(this.#button(set, index))
        );
        const [x, y] = [numbers[2 * index], numbers[2 * index + 1]];
        // One that is beyond an axis waits at its edge, so that it can be fetched back.
        const left = Math.round(clamp(panel.x.pixel(x), panel.left, panel.left + panel.width) - origin.left);
        const top = Math.round(clamp(panel.y.pixel(y), panel.top, panel.top + panel.height) - origin.top);
        const state = `${left} ${top} ${x} ${y}`;
        if (shown[index] === state) continue;
        shown[index] = state;
        button.style.translate = `${left}px ${top}px`;
        const label = page.control(name).kind === "point" ? set.label : `${set.label} ${index + 1}`;
        button.ariaLabel = page.word("handle", { label, x: written(x), y: written(y) });
      }
      if (isRecounted) this.#setTabStops(set);
      if (hadFocus && !group.contains(document.activeElement))
        /** @type {HTMLElement} */ (group.lastElementChild ?? one(".chart-stage", this.chart)).focus();
    }
  }

  /** @param {Handles} set @param {number} index */
  #button(set, index) {
    const button = make("button", { type: "button", className: "handle" });
    const { kind, lengths = [] } = this.page.control(set.name);
    const keys = [
      "handle_keys",
      kind === "points" && "handle_set_keys",
      lengths[0] < lengths[1] && "handle_count_keys",
    ];
    button.ariaDescription = keys.flatMap((key) => (key ? this.page.word(key) : [])).join(" ");
    button.dataset.handle = `${set.name} ${index}`;
    button.onfocus = () => {
      chosen.set(set.name, index);
      this.#setTabStops(set);
    };
    return button;
  }

  /** @param {Handles} set */
  #setTabStops({ name, group }) {
    const buttons = all("button", group);
    const stop = Math.min(chosen.get(name) ?? 0, buttons.length - 1);
    buttons.forEach((button, index) => (button.tabIndex = buttons.length <= MOST_TAB_STOPS || index === stop ? 0 : -1));
  }

  /** A browser outlines whatever a script gives the focus, unless it is told that a pointer asked for it.
   * @param {Handles} set @param {number} index */
  #focus({ group }, index, focusVisible = true) {
    const options = { preventScroll: true, focusVisible };
    /** @type {HTMLElement | undefined} */ (group.children[index])?.focus(options);
  }

  /** Buttons overlap, so the press goes to the nearest handle. @param {PointerEvent} press */
  #press(press) {
    const { target, clientX, clientY } = press;
    if (press.button || !press.isPrimary || !(target instanceof Element)) return;
    if (!target.closest(".handle, .chart-stage")) return;
    const [nearest] = this.#byDistance(press);
    this.#onEmptyPlace = !nearest || (!target.matches(".handle") && nearest.distance > REACH) ? press : undefined;
    if (this.#onEmptyPlace) return;
    const { page, element } = this;
    const { set, panel, index, x, y } = nearest;
    press.preventDefault();
    press.stopPropagation();
    this.#focus(set, index, false);
    element.setPointerCapture(press.pointerId);
    element.classList.add("dragging");
    let hasMoved = false;
    element.onpointermove = (event) => {
      if (event.pointerId !== press.pointerId) return;
      const [across, down] = [event.clientX - clientX, event.clientY - clientY];
      if (!(hasMoved ||= Math.hypot(across, down) >= (press.pointerType === "mouse" ? 1 : SLOP))) return;
      // The handle keeps its place under the pointer, and the axes are as they stood at the press.
      this.#put(set, index, valuesAt(panel, x + across, y + down), true);
    };
    element.onpointerup = element.onpointercancel = (event) => {
      if (event.pointerId !== press.pointerId) return;
      element.onpointermove = element.onpointerup = element.onpointercancel = null;
      element.classList.remove("dragging");
      const [last, button] = [this.#tap, set.group.children[index]];
      const isDouble = !hasMoved && last?.button === button && event.timeStamp - last.time < DOUBLE_TAP;
      this.#tap = hasMoved || isDouble ? undefined : { button, time: event.timeStamp };
      if (isDouble) removePoint(page, set.name, index);
      page.release();
    };
  }

  /** @param {MouseEvent} event */
  #byDistance({ clientX, clientY }) {
    const found = this.sets.flatMap((set) => {
      const numbers = numbersOf(this.page, set.name);
      return this.#panels(set).flatMap((panel) =>
        Array.from({ length: numbers.length / 2 }, (_, index) => {
          const x = clamp(panel.x.pixel(numbers[2 * index]), panel.left, panel.left + panel.width);
          const y = clamp(panel.y.pixel(numbers[2 * index + 1]), panel.top, panel.top + panel.height);
          return { set, panel, index, x, y, distance: Math.hypot(x - clientX, y - clientY) };
        }),
      );
    });
    return found.sort((a, b) => a.distance - b.distance);
  }

  /** A click on an empty place adds a point there, or brings a lone one. Of several sets, the one last worked grows.
   * @param {MouseEvent} click */
  #click({ clientX, clientY }) {
    const { page, sets, chart } = this;
    if (/** @type {any} */ (chart).figure.plan.selects || chart.dataset.dragAxes) return;
    const open = sets.filter(({ name }) => canGrow(page, name, 1));
    const isLone = sets.length === 1 && page.control(sets[0].name).kind === "point";
    const set = isLone ? sets[0] : (open.find((each) => each === this.#worked) ?? open[0]);
    const panel = (set ? this.#panels(set) : []).find(
      ({ left, top, width, height }) =>
        clientX === clamp(clientX, left, left + width) && clientY === clamp(clientY, top, top + height),
    );
    if (!panel) return;
    const place = valuesAt(panel, clientX, clientY);
    if (isLone) this.#put(set, 0, place);
    else addPoint(page, set.name, place);
    this.place();
    this.#focus(set, set.group.children.length - 1, false);
  }

  /** @param {Handles} set @param {number} index @param {number[]} place */
  #put(set, index, place, dragging = false) {
    const { page } = this;
    this.#worked = set;
    const rounded = place.map((value, axis) => rangeOf(page, set.name, axis).round(value));
    page.move({ [set.name]: numbersOf(page, set.name).toSpliced(2 * index, 2, ...rounded) }, { dragging });
  }

  /** @param {Handles} set @param {KeyboardEvent} event */
  #key(set, event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { page } = this;
    const { name, group } = set;
    const [index, last] = [
      [...group.children].indexOf(/** @type {Element} */ (event.target)),
      group.children.length - 1,
    ];
    const other = { PageDown: index + 1, PageUp: index - 1, Home: 0, End: last }[event.key];
    const numbers = numbersOf(page, name);
    if (event.key in ARROWS) {
      const [{ x, y }] = this.#panels(set);
      // A key moves the handle the way that it points, on a reversed axis too.
      const moved = [x, y].map((scale, axis) => {
        const range = rangeOf(page, name, axis);
        const sense = Math.sign(scale.pixel(range.hi) - scale.pixel(range.lo)) * (axis ? -1 : 1) || 0;
        return nudged(range, numbers[2 * index + axis], ARROWS[event.key][axis] * sense * (event.shiftKey ? 5 : 1));
      });
      page.move({ [name]: numbers.toSpliced(2 * index, 2, ...moved) });
    } else if (other !== undefined && last) this.#focus(set, clamp(other, 0, last));
    else if (event.key === "Delete" || event.key === "Backspace") removePoint(page, name, index);
    else if (["Enter", "Insert", "+"].includes(event.key) && canGrow(page, name, 1)) {
      addPoint(page, name);
      this.place();
      this.#focus(set, last + 1);
    } else return;
    event.preventDefault();
  }
}

/** What the axes read at a place in the window, or at the nearest within the panel. @param {Panel} panel @param {number} x @param {number} y */
function valuesAt(panel, x, y) {
  const { left, top, width, height } = panel;
  return [panel.x.value(clamp(x, left, left + width)), panel.y.value(clamp(y, top, top + height))];
}
