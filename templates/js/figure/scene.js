/** Reading Vega's scene graph. */

/**
 * @typedef {{mark: any, left: number, top: number}} Placed a mark, with where its coordinates start in the picture
 * @typedef {"hold" | "settle" | "fit"} Framing what the axes may do: during a drag, after it, and at the starting state
 * @typedef {import("./axis.js").Kind & {name: string, domain: number[], range: number[]}} Axis
 *
 * @typedef {object} Scene what figures/scene.py takes from a picture
 * @property {number[]} size
 * @property {number[]} origin
 * @property {Record<string, string>} readings
 * @property {{box: number[], marks: string[], x?: Axis, y?: Axis}[]} panels
 */

/** Every panel and mark, without axes and legends. @param {any} mark @param {number} left @param {number} top @returns {Placed[]} */
function placed(mark, left, top) {
  if (mark.marktype !== "group") return [{ mark, left, top }];
  if (mark.role !== "frame" && mark.role !== "scope") return [];
  return mark.items.flatMap((/** @type {any} */ group) => {
    const at = { mark: group, left: left + (group.x ?? 0), top: top + (group.y ?? 0) };
    return [at, ...group.items.flatMap((/** @type {any} */ inner) => placed(inner, at.left, at.top))];
  });
}

/** The marks that draw data. @param {any} view */
export function dataMarks(view) {
  const [left, top] = frameOf(view).origin;
  return placed(view.scenegraph().root, left, top).filter(({ mark }) => mark.marktype);
}

/** The size of a view's drawing, and where its coordinates start in it. @param {any} view */
export function frameOf(view) {
  const { left, top, right, bottom } = view.padding();
  const [x, y] = view.origin();
  return { size: [view._viewWidth + left + right, view._viewHeight + top + bottom], origin: [x + left, y + top] };
}

/** @param {any} view @returns {Scene} */
export function sceneOf(view) {
  const { size, origin } = frameOf(view);
  const panels = placed(view.scenegraph().root, origin[0], origin[1]).flatMap(({ mark: group, left, top }) => {
    const signals = group.context?.signals ?? {};
    const axes = Object.hasOwn(signals, "scene_axes") ? JSON.parse(signals.scene_axes.value) : [];
    return axes.map((/** @type {object} */ each) => ({ box: [left, top, group.width, group.height], ...each }));
  });
  return { size, origin, readings: { ...view.signal("scene_readings") }, panels };
}

/** Whether a mark joins its items into one path. @param {any} mark */
export function isPath(mark) {
  return ["line", "area", "trail"].includes(mark.marktype);
}

/** Text with each CSS variable replaced by its present value, for a canvas or a file. @param {string} text @param {Element} element */
export function withColours(text, element) {
  const style = getComputedStyle(element);
  return text
    .replace(/(?<=")var\((--[a-z]+)\)(?=")/g, (_, name) => style.getPropertyValue(name).trim())
    .replace(/(?<=")light-dark\((#?\w+), (#\w+)\)(?=")/g, style.colorScheme === "dark" ? "$2" : "$1");
}
