/** Play, pause, step and loop on a slider. However many panels show the slider, it has one player. */

import { all, clamp, data, one, setText } from "../dom.js";

const HALF_A_FRAME = 8; // milliseconds

/** @param {import("../page.js").Page} page @param {HTMLElement[]} elements each place that shows it @param {string} name */
export function player(page, elements, name) {
  const { count } = page.control(name);
  const interval = 1000 / Number(data(one(".player", elements[0]), "rate"));
  const buttons = (/** @type {string} */ selector) => elements.flatMap((element) => all(selector, element));
  const position = () => Number(page.model.position(name));
  let looping = false;
  /** Where this run of play has put the slider. @type {{at: number} | undefined} */
  let run;

  /** @param {{at: number} | undefined} next */
  function setRun(next) {
    run = next;
    page.playing[run ? "add" : "delete"](name);
    for (const button of buttons(".play")) {
      button.classList.toggle("playing", Boolean(run));
      setText(one("span", button), page.word(run ? "pause" : "play"));
    }
  }

  function pause() {
    if (!run) return;
    setRun(undefined);
    page.release();
  }

  async function play() {
    const mine = { at: position() === count - 1 ? 0 : position() };
    setRun(mine);
    let due = performance.now();
    while (run === mine) {
      await page.move({ [name]: mine.at }, { dragging: true });
      if (run === mine && mine.at === count - 1 && !looping) return pause();
      do await new Promise(requestAnimationFrame);
      while (run === mine && performance.now() + HALF_A_FRAME < due + interval);
      // A slow page skips positions to keep time, but not those that passed while its tab slept.
      const now = performance.now();
      const steps = now - due > interval + 500 ? 1 : Math.max(1, Math.floor((now - due) / interval));
      due = Math.max(due + steps * interval, now - interval);
      mine.at = mine.at === count - 1 ? 0 : Math.min(mine.at + steps, count - 1);
    }
  }

  /** @param {number} by */
  function step(by) {
    pause();
    const next = position() + by;
    page.move({ [name]: looping ? (next + count) % count : clamp(next, 0, count - 1) });
  }

  function switchLoop() {
    looping = !looping;
    for (const button of buttons(".loop")) button.setAttribute("aria-pressed", String(looping));
  }

  // Whatever else moves the slider takes it over, and ends its own drag.
  page.watch(name, (now) => run && now !== run.at && setRun(undefined));
  for (const element of elements) {
    one(".play", element).addEventListener("click", () => (run ? pause() : play()));
    one(".loop", element).addEventListener("click", switchLoop);
    one(".back", element).addEventListener("click", () => step(-1));
    one(".forward", element).addEventListener("click", () => step(1));
    one(".typed", element).addEventListener("change", pause);
    element.closest(".controls")?.querySelector(".reset")?.addEventListener("click", pause);
  }
}
