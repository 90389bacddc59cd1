/** The one state behind a page's prose, controls and figures. */

import { fill } from "./dom.js";
import { showInMaths } from "./maths.js";
import { samePosition } from "./positions.js";
import { loadScript } from "./scripts.js";

/**
 * @typedef {ReturnType<typeof import("./model/index.js").createModel>} Model
 * @typedef {NonNullable<ReturnType<Model["controls"]["get"]>>} Control
 * @typedef {number | number[]} Position
 * @typedef {Record<string, Position>} Positions by the name of the control
 * @typedef {{changed: Set<string>, dragging: boolean}} Change
 * @typedef {(change: Change) => void | Promise<unknown>} Subscriber
 * @typedef {(changed: Set<string>) => number[]} Needs the slots that a subscriber will read after these controls move
 */

export class Page {
  /** @type {{subscriber: Subscriber, needs?: Needs}[]} */
  #subscribers = [];
  /** The controls that have moved since results were last shown. @type {Set<string>} */
  #unshown = new Set();
  /** Set while results wait for a loop. @type {Promise<void> | undefined} */
  #waiting;
  /** Resolves when the results that last waited are drawn. @type {Promise<void> | undefined} */
  #shown;
  #dragging = false;
  #words;
  /** Called with the controls that a move named, once the page shows it. @type {(names: string[]) => void} */
  onSettled = () => {};
  /** Where its controls stood when a figure was pinned, by the figure's id. @type {Map<string, Positions>} */
  pins = new Map();
  /** For other scripts, since one of them must keep every live formula within its column. */
  showInMaths = showInMaths;
  /** The sliders that are moving by themselves. @type {Set<string>} */
  playing = new Set();

  /** @param {Model} model @param {Record<string, string>} words */
  constructor(model, words) {
    this.model = model;
    this.#words = words;
  }

  /** One of the theme's words, with its `{name}` gaps filled. @param {string} key @param {Record<string, unknown>} gaps */
  word(key, gaps = {}) {
    return fill(this.#words[key], gaps);
  }

  /** The words that stand for a value that could not be computed. @param {unknown} error */
  inPlaceOf(error) {
    console.error(error);
    return this.word(/** @type {Error} */ (error).cause === "endless" ? "endless" : "unavailable");
  }

  /** @param {string} name */
  control(name) {
    const control = this.model.controls.get(name);
    if (!control) throw new Error(`This page has no control named "${name}".`);
    return control;
  }

  /**
   * Subscribers are called at once on every move, so a slow one must skip to the latest state. Those that show
   * results give their `needs`, and are all called together when the loops of all of them have run.
   * @param {Subscriber} subscriber
   * @param {Needs} [needs]
   */
  subscribe(subscriber, needs) {
    this.#subscribers.push({ subscriber, needs });
  }

  /** For a subscriber that must measure the page before a move changes it. @param {Subscriber} subscriber */
  subscribeFirst(subscriber) {
    this.#subscribers.unshift({ subscriber });
  }

  /** Call `show` with a control's position, now and after each move of it. @param {string} name @param {(position: any) => void} show */
  watch(name, show) {
    show(this.model.position(name));
    this.subscribe(({ changed }) => {
      if (changed.has(name)) show(this.model.position(name));
    });
  }

  /**
   * Call `show` after each move that bears on these slots, once they can be read. The page was built showing
   * the starting state, so nothing is done or unpacked until a control leaves it.
   * @param {number[]} slots
   * @param {() => void} show
   */
  follow(slots, show) {
    const { model } = this;
    const names = [...new Set(slots.flatMap((slot) => model.controlsOf(slot)))];
    /** @type {Needs} */
    const needs = (changed) => (names.some((name) => changed.has(name)) ? slots : []);
    this.subscribe(({ changed }) => {
      if (!needs(changed).length) return;
      // If unpacking fails, `show` meets the failure as it reads, and can say so in place.
      return model.prepared(slots) ? show() : model.prepare(slots).finally(show);
    }, needs);
  }

  /**
   * Resolves when every subscriber has caught up.
   * @param {Positions} positions
   * @param {{dragging?: boolean}} options `dragging` is true while a drag or play goes on; `release` ends it.
   */
  async move(positions, { dragging = false } = {}) {
    /** @type {Set<string>} */
    const changed = new Set();
    for (const [name, position] of Object.entries(positions)) {
      if (samePosition(position, this.model.position(name))) continue;
      this.model.move(name, position);
      changed.add(name);
    }
    this.#dragging = dragging;
    await this.#tell({ changed, dragging });
    this.onSettled(Object.keys(positions));
  }

  /** Go to a whole state. A page that is already in it does nothing. @param {Positions} positions @param {Map<string, Positions>} pins */
  async restore(positions, pins) {
    const moved = Object.entries(positions).filter(([name, to]) => !samePosition(to, this.model.position(name)));
    const repinned = JSON.stringify([...pins]) !== JSON.stringify([...this.pins]);
    if (repinned) this.pins = pins;
    if (moved.length || repinned) await this.move(Object.fromEntries(moved));
  }

  /** Pin a figure where these controls now stand, or with no controls unpin it. @param {string} id @param {string[]} [names] */
  pin(id, names) {
    if (names) this.pins.set(id, Object.fromEntries(names.map((name) => [name, this.model.position(name)])));
    else this.pins.delete(id);
    return this.#tell({ changed: new Set(), dragging: this.#dragging });
  }

  /**
   * Call `show` after each change to a figure's pin. `pins` holds the pin that the page was opened with.
   * @param {string} id @param {(pin: Positions | undefined) => void | Promise<unknown>} show
   */
  watchPin(id, show) {
    let shown = this.pins.get(id);
    this.subscribe(() => (shown === this.pins.get(id) ? undefined : show((shown = this.pins.get(id)))));
  }

  /** What `read` gives with the controls elsewhere. No subscriber hears of it.
   * @template T @param {Positions} positions @param {() => T} read must not wait for anything */
  readAt(positions, read) {
    const { model } = this;
    const before = Object.keys(positions).map((name) => [name, model.position(name)]);
    for (const [name, position] of Object.entries(positions)) model.move(name, position);
    try {
      return read();
    } finally {
      for (const [name, position] of before) model.move(name, position);
    }
  }

  async release() {
    if (!this.#dragging) return;
    this.#dragging = false;
    await this.#tell({ changed: new Set(), dragging: false });
  }

  /** @param {string} name */
  loadScript(name) {
    return loadScript(name);
  }

  /** Set while results wait for a loop. */
  get waiting() {
    return this.#waiting;
  }

  /** @param {Change} change */
  async #tell(change) {
    const subscribers = this.#subscribers;
    if (!this.#waiting && (!this.model.hasLoops || this.model.prepared(this.#needed(change.changed))))
      return callAll(subscribers, change);
    for (const name of change.changed) this.#unshown.add(name);
    this.#waiting ??= this.#wait();
    const controls = subscribers.filter(({ needs }) => !needs);
    await Promise.all([callAll(controls, change), this.#waiting.then(() => this.#shown)]);
  }

  /** @param {Set<string>} changed */
  #needed(changed) {
    return [...this.model.variables.values(), ...this.#subscribers.flatMap(({ needs }) => needs?.(changed) ?? [])];
  }

  /** Keep the last state's results, dimmed, until those of the latest state can all be shown. */
  async #wait() {
    const { model } = this;
    document.body.classList.add("working");
    try {
      do await model.prepare(this.#needed(this.#unshown));
      while (!model.prepared(this.#needed(this.#unshown)));
    } catch (error) {
      console.error(error); // a table did not unpack, which each reader of it says in its place
    }
    document.body.classList.remove("working");
    const change = { changed: this.#unshown, dragging: this.#dragging };
    [this.#unshown, this.#waiting] = [new Set(), undefined];
    this.#shown = callAll(
      this.#subscribers.filter(({ needs }) => needs),
      change,
    );
  }
}

/** One subscriber's failure must not stop the others. @param {{subscriber: Subscriber}[]} subscribers @param {Change} change */
async function callAll(subscribers, change) {
  const results = await Promise.allSettled(subscribers.map(async ({ subscriber }) => subscriber(change)));
  for (const result of results) if (result.status === "rejected") reportError(result.reason);
}
