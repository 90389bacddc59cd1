import { all, data, one } from "../dom.js";

/** @typedef {{layout: string, width: number, height: number}} Shape a chart's own size in one of its layouts */

/** A chart or a live table, and its place in the text. */
export class View {
  /** @type {string[] | undefined} */
  #controls;
  #redrawn = new MutationObserver(() => this.release());

  /** @param {import("../page.js").Page} page @param {HTMLElement} content */
  constructor(page, content) {
    this.page = page;
    this.content = content;
    this.home = /** @type {HTMLElement} */ (content.parentElement);
    // Read now, since a live chart keeps only the picture that it shows.
    /** @type {Shape[]} */
    this.shapes = all(".chart-picture", content).map((picture) => {
      const [width, height] = picture.style.aspectRatio.split("/").map(Number);
      return { layout: data(picture, "layout"), width, height };
    });
  }

  /** @returns {string[]} */
  get controls() {
    return (this.#controls ??= this.shapes.length
      ? JSON.parse(one("script", this.content).textContent ?? "").controls
      : all("[data-cells]", this.content).flatMap((cell) => this.page.model.controlsOf(Number(data(cell, "cells")))));
  }

  /** Where the picture or the table stands in the text. */
  box() {
    return (this.content.querySelector(".chart-stage") ?? this.home).getBoundingClientRect();
  }

  /** Keep its room in the text while it is away. */
  hold() {
    const { home } = this;
    this.#redrawn.disconnect();
    if (home.classList.contains("held")) return;
    home.style.setProperty("--held", `${home.getBoundingClientRect().height}px`);
    home.style.setProperty("--picture", `${this.box().height}px`);
    home.classList.add("held");
  }

  /** A chart may come back in its other layout, and then keeps its room until it has been drawn again. */
  release() {
    const stage = this.content.querySelector(".chart-stage");
    const layout = stage && getComputedStyle(stage).getPropertyValue("--layout").trim();
    if (stage && !stage.querySelector(`[data-layout="${layout}"]`))
      return this.#redrawn.observe(stage, { childList: true });
    this.#redrawn.disconnect();
    this.home.classList.remove("held");
  }
}
