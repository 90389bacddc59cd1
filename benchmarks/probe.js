/** Runs before a page's own scripts, and times it from outside, the same way for every tool. */

window.probe = ({ slider, number, curves }) => {
  const sentence = () => document.querySelector(number)?.textContent ?? "";
  const figure = () => [...document.querySelectorAll(curves)].map((path) => path.getAttribute("d")).join("");
  const heights = () =>
    [...document.querySelectorAll(curves)]
      .slice(0, 3)
      .map((path) => parseFloat(path.getAttribute("d")?.split(",")[130]));

  /** Resolves with the time of the first change to the document after which `done` holds. */
  const when = (done) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        const now = performance.now();
        if (!done()) return;
        observer.disconnect();
        resolve(now);
      });
      observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    });

  const changeOf = (read, before = read()) => when(() => read() && read() !== before);

  function nudge() {
    const input = document.querySelector(slider);
    if (!input) return;
    input.value = input.value === "9" ? "11" : "9";
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  return {
    /** The start of the first frame that has the curves in it. */
    async firstFigure() {
      await when(figure);
      await new Promise(requestAnimationFrame);
      return performance.now();
    },

    /** Keeps moving the slider from the moment the number is there, until the number follows. */
    async sentenceResponds() {
      await when(sentence);
      const [changed, timer] = [changeOf(sentence), setInterval(nudge, 4)];
      nudge();
      return changed.finally(() => clearInterval(timer));
    },

    /** The same for the curves. Drawing them afresh may change their digits, so they must move by a pixel. */
    async figureResponds() {
      await when(() => document.querySelector(slider) && figure());
      const before = heights();
      const moved = () => heights().some((height, at) => Math.abs(height - before[at]) > 1);
      const [changed, timer] = [when(moved), setInterval(nudge, 4)];
      nudge();
      return changed.finally(() => clearInterval(timer));
    },

    /** From the next key press until both the curves and the number have changed. */
    async keyPress() {
      let pressed;
      addEventListener("keydown", () => (pressed = performance.now()), { capture: true, once: true });
      const [oldSentence, oldFigure] = [sentence(), figure()];
      return (await when(() => sentence() !== oldSentence && figure() !== oldFigure)) - pressed;
    },
  };
};
