/** The rarer interactions. Only pages that have one load this script. */

import { all, data } from "./dom.js";
import { liveAttributes } from "./widgets/attributes.js";
import { curve } from "./widgets/curve.js";
import { dragNumber } from "./widgets/drag-number.js";
import { entry } from "./widgets/entry.js";
import { liveMatrix } from "./widgets/matrix.js";
import { liveMarkup } from "./widgets/markup.js";
import { outcomes } from "./widgets/outcomes.js";
import { player } from "./widgets/player.js";
import { seeds } from "./widgets/seeds.js";
import { shownWhen } from "./widgets/shown.js";
import { liveTable } from "./widgets/table.js";

/** @param {import("./page.js").Page} page */
export function startWidgets(page) {
  for (const element of all("[data-shown]")) shownWhen(page, element);
  const controls = { ".seeds": seeds, ".outcomes": outcomes, ".curve": curve, ".entry": entry };
  for (const [selector, start] of Object.entries(controls)) {
    for (const element of all(`.control${selector}`)) start(page, element, data(element, "control"));
  }
  for (const name of page.model.controls.keys()) {
    const elements = all(`.control[data-control="${name}"]:has(.player)`);
    if (elements.length) player(page, elements, name);
  }
  for (const element of all("[data-drag].live")) dragNumber(page, element, data(element, "drag"));
  for (const element of all("[data-live]")) liveAttributes(page, element);
  for (const element of all("[data-markup]")) liveMarkup(page, element);
  for (const table of all("[data-matrix]")) liveMatrix(page, table);
  for (const table of all(".live-table")) liveTable(page, table);
}
