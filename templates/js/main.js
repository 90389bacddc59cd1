/** Makes a chapter live: its model, sentences and controls. figures.js follows. */

import { publicInterface } from "./api.js";
import { movedEarly, startControls } from "./controls.js";
import { part } from "./dom.js";
import { createModel } from "./model/index.js";
import { Page } from "./page.js";
import { startSentences } from "./sentences.js";
import { keepState } from "./visit.js";

// A chart that follows no control still has tooltips, selections and tools.
const NO_MODEL = { controls: [], steps: [], slots: [], loose: {}, variables: {} };

/** @param {string} name */
function json(name) {
  return JSON.parse(part(name)?.textContent || "null");
}

/** A tab in the background paints no frame, hence the timer. */
function afterPaint() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 100);
  });
}

/** @param {Page} page */
async function start(page) {
  const { model } = page;
  const early = movedEarly(page);
  startSentences(page);
  startControls(page);
  /** @type {any} */ (part("widgets"))?.exports?.startWidgets(page);
  /** @type {any} */ (part("questions"))?.exports?.startQuestions(page);
  /** @type {any} */ (part("handles"))?.exports?.startHandles(page);
  /** @type {any} */ (part("sound"))?.exports?.startSounds(page);
  const restored = keepState(page);
  await Promise.all([restored, Object.keys(early).length && page.move(early), painted]);
  await model.prepare([...model.variables.values()]);
}

export const painted = afterPaint();
export const page = new Page(createModel(json("model") ?? NO_MODEL), json("words"));
Object.assign(/** @type {any} */ (window).explorable, { starting: start(page), ...publicInterface(page) });
