/** Holds what the page draws without Vega to what Vega draws, for one figure at some positions of its controls. */

const LOOKS = ["fill", "stroke", "fillOpacity", "strokeOpacity", "opacity", "strokeWidth", "strokeDasharray"];
LOOKS.push("strokeLinecap", "strokeLinejoin", "fontSize", "fontWeight", "fontStyle", "textAnchor");
const numbersIn = (text) => (text.match(/-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/g) ?? []).map(Number);

/** Points along a shape, in its panel's coordinates. */
function pointsOf(shape) {
  const matrix = [...shape.transform.baseVal].reduce((all, each) => all.multiply(each.matrix), new DOMMatrix());
  const outline = shape.getAttribute("d") ?? "";
  let places = [0, 0, 10, 0];
  if (shape.closest(".mark-line, .mark-area")) places = numbersIn(outline);
  else if (shape.tagName === "line") places = [0, 0, shape.x2.baseVal.value, shape.y2.baseVal.value];
  else if (shape.tagName === "image") places = [0, 0, shape.width.baseVal.value, shape.height.baseVal.value];
  else if (shape.tagName === "path") {
    const { x, y, width, height } = shape.getBBox();
    places = [x, y, x + width, y + height, shape.getTotalLength() / 10, 0];
  }
  const points = places.flatMap((x, at) => (at % 2 ? [] : [matrix.transformPoint({ x, y: places[at + 1] })]));
  return points.flatMap(({ x, y }) => [x, y]);
}

function describe(shape) {
  const style = getComputedStyle(shape);
  const looks = LOOKS.map((name) => style[name].replace("rgba(0, 0, 0, 0)", "none")).join("; ");
  const lines = shape.children.length ? [...shape.children].map((line) => line.textContent) : [shape.textContent];
  const pieces = shape.closest(".mark-line, .mark-area") && (shape.getAttribute("d") ?? "").replace(/[^MZ]/g, "");
  const words = [shape.tagName, lines, pieces, Boolean(shape.closest("[clip-path]")), looks.replace(/[\d.]+/g, "#")];
  return { words: words.join(" | "), looks: numbersIn(looks), points: pointsOf(shape) };
}

/** The shapes of each mark, and what the axes, legends and titles say. */
function survey(picture) {
  const found = {};
  for (const shape of picture.querySelectorAll(":is(.role-mark, .role-off-scale) > *")) {
    const name = shape.parentNode.getAttribute("class").split(" ").at(-1);
    (found[name] ??= []).push(describe(shape));
  }
  const guides = [...picture.querySelectorAll(":is(.role-axis, .role-legend, .role-title) text, .role-axis line")];
  found.guides = guides.map((text) => ({ words: text.textContent, looks: [], points: pointsOf(text) }));
  return found;
}

function near(ours, theirs, within) {
  return ours.length === theirs.length && ours.every((each, at) => Math.abs(each - theirs[at]) <= within(each));
}

function same(ours, theirs) {
  // Far off the picture, half a pixel is less than a rounding error.
  const pixels = (value) => Math.max(0.5, Math.abs(value) * 1e-6);
  const shade = (value) => (Number.isInteger(value) && value > 1 ? 2 : 0.01);
  return ours.words === theirs.words && near(ours.points, theirs.points, pixels) && near(ours.looks, theirs.looks, shade);
}

async function differences(figure) {
  const ours = survey(figure.picture.element);
  const warns = Boolean(figure.element.querySelector(".chart-off-scale").textContent);
  await figure.chart.update();
  const drawn = Object.assign(figure.picture.element.cloneNode(), { innerHTML: await figure.chart.view.toSVG() });
  figure.element.append(drawn);
  const theirs = survey(drawn);
  const found = warns === Boolean(drawn.querySelector(".role-off-scale > *")) ? [] : ["the off-scale notice"];
  drawn.remove();
  figure.direct.draw("hold", { always: true });
  for (const name of new Set([...Object.keys(ours), ...Object.keys(theirs)])) {
    // Vega keeps items in the order in which it first met them.
    const left = [...(theirs[name] ?? [])];
    const extra = (ours[name] ?? []).filter((shape) => {
      const at = left.findIndex((other) => same(shape, other));
      return at < 0 || !left.splice(at, 1);
    });
    if (extra.length || left.length) found.push(`${name}: ${JSON.stringify([extra[0], left[0]]).slice(0, 1500)}`);
  }
  return found;
}

/** Drags the controls to `count` seeded positions and back, and lets go at every other one. */
async function compareWithVega(element, count) {
  const { figure } = element;
  const { page, plan } = figure;
  const chart = await figure.load();
  const report = { plain: Boolean(figure.direct), moves: 0, byVega: 0, faults: [] };
  if (!figure.direct) return report;
  // In print, crowded marks are SVG too.
  figure.printing = true;
  figure.restyle();
  let seed = 7;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const controls = plan.controls.map((name) => page.control(name));
  const update = chart.update;
  async function step(name, act) {
    figure.near = true;
    chart.update = () => (report.byVega++, update.call(chart));
    await act();
    await figure.catchUp();
    chart.update = update;
    report.moves++;
    if (figure.hidden) return;
    const faults = element.classList.contains("failed") ? ["failed"] : await differences(figure);
    report.faults.push(...faults.map((fault) => `${name}: ${fault}`));
  }
  for (let turn = 0; turn < count; turn++) {
    const moved = controls.filter((control) => typeof control.start === "number" && (turn % 2 || random() < 0.6));
    const positions = Object.fromEntries(moved.map(({ name, count }) => [name, Math.floor(random() * count)]));
    await step(JSON.stringify(positions), () => page.move(positions, { dragging: true }));
    if (turn % 2) await step(`released at ${JSON.stringify(positions)}`, () => page.release());
    if (turn === 1 && plan.layouts.wide.pinned.length) await step("pinned", () => page.pin(figure.id, plan.controls));
  }
  await page.pin(figure.id);
  await step("at the start", () => page.move(Object.fromEntries(controls.map(({ name, start }) => [name, start]))));
  figure.near = false;
  return report;
}

window.compareWithVega = compareWithVega;
