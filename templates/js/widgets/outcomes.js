/** A row of two-sided outcomes: tap one to turn it over, add one at the end, or take the last away. */

import { all, data, make, one, setText } from "../dom.js";

/** @param {import("../page.js").Page} page @param {HTMLElement} element @param {string} name */
export function outcomes(page, element, name) {
  const row = one(".row", element);
  const names = JSON.parse(data(row, "names"));
  const [least, most] = JSON.parse(data(row, "bounds"));
  const adders = all("[data-add]", element);
  const remover = one(".remove", element);
  const current = () => /** @type {number[]} */ (page.model.position(name));

  /** @param {number[]} next */
  function move(next) {
    if (least <= next.length && next.length <= most) page.move({ [name]: next });
  }

  page.watch(name, (/** @type {number[]} */ now) => {
    while (row.children.length > now.length) row.lastElementChild?.remove();
    now.forEach((outcome, index) => {
      const button = row.children[index] ?? row.appendChild(make("button", { type: "button", className: "outcome" }));
      if (data(button, "outcome") === String(outcome)) return;
      button.setAttribute("data-outcome", String(outcome));
      button.setAttribute("aria-label", page.word("outcome", { number: index + 1, name: names[outcome] }));
      setText(button, names[outcome]);
    });
    // A button that is truly disabled would drop the keyboard's focus.
    for (const adder of adders) adder.setAttribute("aria-disabled", String(now.length >= most));
    remover.setAttribute("aria-disabled", String(now.length <= least));
  });

  row.addEventListener("click", ({ target }) => {
    const tapped = [...row.children].indexOf(/** @type {Element} */ (target));
    if (tapped >= 0) move(current().with(tapped, 1 - current()[tapped]));
  });
  for (const adder of adders) adder.addEventListener("click", () => move([...current(), Number(data(adder, "add"))]));
  remover.addEventListener("click", () => move(current().slice(0, -1)));
}
