/**
 * Follow one pointer, mouse or finger, from press to release.
 * @param {import("../page.js").Page} page
 * @param {HTMLElement} element
 * @param {(press: PointerEvent) => (event: PointerEvent) => void} begin gives the function that takes each position
 */
export function onDrag(page, element, begin) {
  element.addEventListener("pointerdown", (press) => {
    if (press.button || !press.isPrimary) return;
    press.preventDefault();
    element.focus({ preventScroll: true });
    element.setPointerCapture(press.pointerId);
    const follow = begin(press);
    follow(press);
    element.onpointermove = (event) => event.pointerId === press.pointerId && follow(event);
    element.onpointerup = element.onpointercancel = () => {
      element.onpointermove = null;
      page.release();
    };
  });
}
