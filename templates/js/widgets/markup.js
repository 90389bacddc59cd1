/** Markdown or HTML that follows the controls. The build typesets each form of its text, with gaps for the numbers. */

import { all, data, one } from "../dom.js";

const NUMBER = "(-?\\d+(?:\\.\\d+)?(?:e[-+]\\d+)?)";
/** As `render/shown.py` writes the gaps. */
const GAP = /(<mn>)?97531(\d{4})/g;

/** @param {string} text */
function literal(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** @param {import("../page.js").Page} page @param {HTMLElement} element */
export function liveMarkup(page, element) {
  const slot = Number(data(element, "markup"));
  const view = one("div", element);
  /** @type {{pattern: RegExp, html: string}[] | undefined} */
  let forms;
  page.follow([slot], () => {
    forms ??= all(":scope > template", element).map((form) => ({
      pattern: new RegExp(`^${JSON.parse(data(form, "form")).map(literal).join(NUMBER)}$`),
      html: form.innerHTML,
    }));
    let text;
    try {
      text = String(page.model.read(slot));
    } catch (error) {
      text = page.inPlaceOf(error);
    }
    for (const { pattern, html } of forms) {
      const numbers = pattern.exec(text);
      if (!numbers) continue;
      view.innerHTML = html.replace(GAP, (_, inMaths, index) => {
        const number = numbers[Number(index) + 1];
        return inMaths ? inMaths + number.replace("-", "−") : number;
      });
      return;
    }
    // A form that the build did not meet is still shown, as its source.
    view.textContent = text;
  });
}
