/** Reading Vega's scene graph. */

/**
 * A mark, with where its coordinates start in the view.
 * @typedef {{mark: any, left: number, top: number}} Placed
 */

/** The marks that draw data, without axes and legends. @param {any} mark @returns {Placed[]} */
export function dataMarks(mark, left = 0, top = 0) {
  if (mark.marktype !== "group") return [{ mark, left, top }];
  if (mark.role !== "frame" && mark.role !== "scope") return [];
  return mark.items.flatMap((/** @type {any} */ group) =>
    group.items.flatMap((/** @type {any} */ inner) => dataMarks(inner, left + (group.x ?? 0), top + (group.y ?? 0))),
  );
}

/** Whether a mark joins its items into one path. @param {any} mark */
export function isPath(mark) {
  return ["line", "area", "trail"].includes(mark.marktype);
}

/** The size of a view's drawing, before the page scales it. @param {any} view */
export function naturalSize(view) {
  const drawing = view.container().querySelector("svg, canvas");
  const [width, height] = ["width", "height"].map((side) =>
    parseFloat(drawing.style[side] || drawing.getAttribute(side)),
  );
  return { width, height };
}

/** How the view's coordinates map to the window's: `left + x * zoom`. @param {any} view */
export function placement(view) {
  const box = view.container().getBoundingClientRect();
  const { width, height } = naturalSize(view);
  const zoom = Math.min(box.width / width, box.height / height);
  const [x, y] = view.origin();
  return {
    zoom,
    left: box.left + (box.width - width * zoom) / 2 + (x + view.padding().left) * zoom,
    top: box.top + (box.height - height * zoom) / 2 + (y + view.padding().top) * zoom,
  };
}

/** Text with each CSS variable replaced by its present value, for a canvas or a file. @param {string} text @param {Element} element */
export function withColours(text, element) {
  const style = getComputedStyle(element);
  return text
    .replace(/(?<=")var\((--[a-z]+)\)(?=")/g, (_, name) => style.getPropertyValue(name).trim())
    .replace(/(?<=")light-dark\((#?\w+), (#\w+)\)(?=")/g, style.colorScheme === "dark" ? "$2" : "$1");
}
