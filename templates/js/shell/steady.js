/** A button stays under the pointer that pressed it, even if the press makes the page above it longer or shorter. */

export function keepButtonsSteady() {
  addEventListener(
    "click",
    ({ target }) => {
      const button = target instanceof Element && target.closest(".control button, .set-link, .next-step");
      if (!button) return;
      const { top } = button.getBoundingClientRect();
      const scrolled = scrollY;
      requestAnimationFrame(() => {
        const moved = button.getBoundingClientRect().top - top;
        if (scrollY === scrolled && button.isConnected && Math.abs(moved) >= 1) scrollBy(0, moved);
      });
    },
    true,
  );
}
