// Checks of a whole page, which run inside it so that they are quick in any browser. Each gives a list of faults.
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const describe = (element) => `${element.closest("[id]").id}: ${element.textContent.trim().slice(0, 40)}`;
  const controlsOf = (chart) => JSON.parse(chart.querySelector("script").textContent).controls;

  /** Wholly inside the window, with nothing on top of it. */
  function isWhole(element) {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const points = [left + 3, (left + right) / 2, right - 24].flatMap((x) => [top + 2, bottom - 2].map((y) => [x, y]));
    return points.every(([x, y]) => element.closest(".chart").contains(document.elementFromPoint(x, y)));
  }

  function isCovered(element) {
    const { left, top, width, height } = element.getClientRects()[0];
    return Boolean(document.elementFromPoint(left + width / 2, top + height / 2)?.closest(".afloat"));
  }

  function unfold() {
    for (const fold of all("details")) fold.open = true;
    for (const button of all(".all-steps")) button.click();
  }

  function work(element) {
    const part =
      element.querySelector(".cells input:not([readonly])") ??
      element.querySelector("[type=range], [type=checkbox], [type=radio]:not(:checked), select, button, .pad");
    const target = part ?? element;
    target.focus({ preventScroll: true });
    const key = target.ariaValueMax && target.ariaValueNow === target.ariaValueMax ? "ArrowDown" : "ArrowUp";
    target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    if (target.type === "range") target.value = Number(target.value) ? target.value - 1 : 1;
    if (target.matches("select")) target.selectedIndex = Number(!target.selectedIndex);
    if (target.matches("[type=range], select")) {
      for (const type of ["input", "change"]) target.dispatchEvent(new Event(type, { bubbles: true }));
    } else target.click();
    return target;
  }

  async function moveSliders(share) {
    all("[type=range]").forEach((range, index) => {
      range.value = Math.round(share(index) * range.max);
      range.dispatchEvent(new Event("input"));
    });
    await window.explorable.set({});
    await frame();
    await frame();
  }

  return {
    /** Each control, link and draggable number shows a whole chart that follows it, and stays uncovered itself. */
    async outOfSight() {
      unfold();
      const faults = [];
      for (const [index, element] of all(".control, .set-link, .live[data-drag]").entries()) {
        const { set, control, drag } = element.dataset;
        const names = set ? Object.keys(JSON.parse(set)) : [control ?? drag];
        const follows = (chart) => names.some((name) => controlsOf(chart).includes(name));
        const own = all(".chart", element.closest("figure") ?? element).filter(follows);
        const charts = own.length ? own : all(".chart").filter(follows);
        if (!charts.length || element.closest(".table-figure")) continue;
        element.scrollIntoView({ block: ["center", "start", "end"][index % 3] });
        await frame();
        const values = () => JSON.stringify(names.map(window.explorable.get));
        const before = values();
        const target = work(element);
        await window.explorable.set({});
        if (element.matches(".point, .points, .matrix") && values() === before)
          faults.push(`not worked: ${describe(element)}`);
        await frame();
        await frame();
        const stages = charts
          .filter((chart) => !chart.closest("[hidden]"))
          .flatMap((chart) => all(".chart-stage", chart));
        if (stages.length && !stages.some(isWhole)) faults.push(describe(element));
        if (isCovered(target)) faults.push(`covered: ${describe(element)}`);
      }
      return faults;
    },

    /** A link to a figure shows its whole chart. */
    async hiddenOnArrival() {
      unfold();
      const faults = [];
      for (const figure of all(".figure")) {
        location.hash = figure.id;
        await frame();
        const stage = figure.querySelector(".view:not([hidden]) .chart-stage");
        // A figure that went live in the last window changes its layout only once it is in view. A reader arrives after.
        const isStale = () =>
          stage?.children.length === 1 &&
          stage.firstElementChild.dataset.layout !== getComputedStyle(stage).getPropertyValue("--layout").trim();
        for (let frames = 0; isStale() && frames < 300; frames++) await frame();
        figure.scrollIntoView();
        await frame();
        if (stage && !isWhole(stage)) faults.push(figure.id);
      }
      return faults;
    },

    /** With the sliders away from their start, no value is cut off or senseless, and nothing scrolls sideways. */
    async overflow() {
      unfold();
      const faults = new Set();
      const overflows = (element) => element.scrollWidth > element.clientWidth + 1;
      for (const share of [() => 0, () => 1, (i) => i % 2, (i) => (i + 1) % 2, (i) => ((i + 1) * 0.382) % 1]) {
        await moveSliders(share);
        for (const element of [document.documentElement, ...all(".controls, .typed")].filter(overflows)) {
          faults.add(`${element.className} scrolls sideways`);
        }
        for (const formula of all("math[style*=font-size]")) {
          const [own, around] = [formula, formula.parentElement].map((each) =>
            parseFloat(getComputedStyle(each).fontSize),
          );
          if (own > 1.2 * around) faults.add(`enlarged: ${describe(formula)}`);
        }
        for (const value of all(".live:not(:empty), .live-table td")) {
          const { left, right } = value.getBoundingClientRect();
          for (let box = value.parentElement; box; box = box.parentElement) {
            const edges = box.getBoundingClientRect();
            const isCut = left < edges.left - 1 || right > edges.right + 1;
            if (isCut && getComputedStyle(box).overflowX !== "visible") faults.add(`cut off: ${describe(value)}`);
          }
          const unread = value.matches(".live") ? /\b(nan|inf|infinity)\b|\de[-+]\d/i : /\b(nan|inf|infinity)\b/i;
          if (unread.test(value.textContent)) faults.add(`unread: ${describe(value)}`);
        }
      }
      return [...faults];
    },
  };
})();
