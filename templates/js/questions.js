/** Marks questions, and keeps the reader's progress in their browser. */

import { all, data, one, setText } from "./dom.js";
import { typedNumber } from "./numbers.js";
import { recall, remember } from "./session.js";

/** @typedef {import("./page.js").Page} Page */

/** @param {Page} page */
export function startQuestions(page) {
  for (const element of all("[data-question]")) startQuestion(page, element);
}

/** @param {Page} page @param {HTMLElement} element */
function startQuestion(page, element) {
  const { model } = page;
  /** Each with its starting value, and its slot if it is live. @type {[number, number | null][]} */
  const keys = JSON.parse(data(element, "keys"));
  const quoted = all(":is(.prompt, .options) [data-slot]", element).map((value) => Number(data(value, "slot")));
  const slots = [...keys.flatMap(([, slot]) => slot ?? []), ...quoted];
  const radios = /** @type {HTMLInputElement[]} */ (all(".options input", element));
  const box = /** @type {HTMLInputElement | null} */ (element.querySelector(".blank input"));
  const folds = /** @type {HTMLDetailsElement[]} */ (all(":scope > details", element));
  const [status, result, clear] = [".mark", ".result", ".clear"].map((selector) => one(selector, element));
  const name = `question ${data(element, "question")}`;
  /** The latest reply, and where the controls stood for it. @type {{at?: string, reply?: string, solved?: boolean}} */
  let progress = recall(name, "localStorage") ?? {};
  let numbers = keys.map(([start]) => start);

  const asked = () => JSON.stringify(slots.flatMap(model.controlsOf).map(model.position));

  /** @param {string} reply what was typed, or the place of the chosen option @returns {string} */
  function markOf(reply) {
    if (numbers.some((number) => !Number.isFinite(number))) return "no_answer";
    if (!box) return !reply ? "no_choice" : numbers[Number(reply)] ? "right" : "wrong";
    const shown = result.textContent ?? "";
    const rounded = element.hasAttribute("data-takes-shown") ? typedNumber(shown, shown) : NaN;
    return markNumber(readings(reply, shown, numbers[0]), numbers[0], numbers[1], rounded);
  }

  /** @param {string} mark empty for none */
  function show(mark) {
    element.dataset.mark = mark;
    setText(status, mark && page.word(`mark_${mark}`));
    box?.setAttribute("aria-invalid", String(!["", "right"].includes(mark)));
    one(".solved", element).hidden = !progress.solved;
    clear.hidden = progress.reply === undefined;
  }

  function restore() {
    const reply = progress.at === asked() ? progress.reply : undefined;
    if (box) box.value = reply ?? "";
    radios.forEach((radio, index) => (radio.checked = reply === String(index)));
    show(reply === undefined ? "" : markOf(reply));
  }

  function check() {
    const chosen = radios.findIndex((radio) => radio.checked);
    const reply = box ? box.value.trim() : chosen < 0 ? "" : String(chosen);
    const mark = markOf(reply);
    if (!mark.startsWith("no_")) {
      progress = { at: asked(), reply, solved: progress.solved || mark === "right" };
      remember(name, progress, "localStorage");
    }
    for (const fold of folds) fold.open ||= mark === (fold.matches(".worked") ? "right" : "wrong");
    show(mark);
  }

  /** Other numbers make another question, whose answer must not be in sight. */
  function askAgain() {
    for (const fold of folds) fold.open = false;
    restore();
  }

  page.follow(slots, () => {
    try {
      numbers = keys.map(([start, slot]) => (slot === null ? start : Number(model.read(slot))));
    } catch (error) {
      console.error(error);
      numbers = keys.map(() => NaN);
    }
    if (!box) all(":scope > *", result).forEach((option, index) => (option.hidden = !numbers[index]));
    askAgain();
  });
  one(".check", element).addEventListener("click", check);
  for (const input of box ? [box] : radios) {
    input.addEventListener("input", () => show(""));
    input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && check());
  }
  clear.addEventListener("click", () => {
    remember(name, (progress = {}), "localStorage");
    askAgain();
    (box ?? radios[0]).focus();
  });
  // Another tab may answer it, or have done so a moment before this one opened.
  addEventListener("storage", () => {
    const stored = recall(name, "localStorage") ?? {};
    if (JSON.stringify(stored) === JSON.stringify(progress)) return;
    progress = stored;
    restore();
  });
  restore();
}

/** The numbers that a reply may mean. @param {string} reply @param {string} shown the answer @param {number} answer */
function readings(reply, shown, answer) {
  const texts = [reply];
  // Where the decimal mark is a comma, 1,234 and 1.234 can each be read in two ways.
  if ((0.5).toLocaleString(document.documentElement.lang || "en").includes(",")) {
    texts.push(reply.replace(/\.(?=\d{3}(?!\d))/g, "").replace(",", "."));
  }
  // An author who asks "what percentage?" may give the answer as 35.
  if (!shown.includes("%") && Math.abs(answer) > 1) texts.push(...texts.map((text) => text.replace(/[%％]/, "")));
  return texts.map((text) => typedNumber(text, shown)).filter(Number.isFinite);
}

/** @param {number[]} replies @param {number} answer @param {number} tolerance @param {number} shown is right too */
function markNumber(replies, answer, tolerance, shown) {
  // The last bit must not decide: 0.3 is within 0.1 of 0.2. A float that should be 0 is seldom quite that.
  const noise = 1e-14 * (Math.abs(answer) + tolerance);
  const isRight = (/** @type {number} */ reply) =>
    Math.abs(reply - answer) <= tolerance + noise || reply === shown || (reply === 0 && Math.abs(answer) < 1e-15);
  const roundings = [1, 2, 3, 4, 5, 6, 7, 8]
    .map((digits) => Number(answer.toPrecision(digits)))
    .filter((near) => Math.abs(near / answer - 1) < 0.05);
  if (replies.some(isRight)) return "right";
  if (!replies.length) return "no_number";
  return replies.some((reply) => roundings.includes(Number(reply.toPrecision(12)))) ? "rounded" : "wrong";
}
