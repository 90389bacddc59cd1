/** Marks each figure that is too tall to share the window with its controls, which then stick to the window's foot. */

import { all } from "../dom.js";

export function startStages() {
  const stages = all(".with-controls .stage");

  function mark() {
    const tall = stages.map((stage) => stage.offsetHeight > document.documentElement.clientHeight);
    stages.forEach((stage, index) => stage.classList.toggle("tall", tall[index]));
  }

  const observer = new ResizeObserver(mark);
  for (const stage of stages) observer.observe(stage);
  addEventListener("resize", mark);
}
