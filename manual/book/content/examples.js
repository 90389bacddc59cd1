// Each example's frame grows to hold it, and follows this page between light and dark.
{
  const frames = [...document.querySelectorAll("iframe.example")];
  const tell = (frame) => frame.contentWindow.postMessage({ theme: document.documentElement.dataset.theme }, "*");
  addEventListener("message", ({ source, data }) => {
    const frame = frames.find((each) => each.contentWindow === source);
    if (!frame) return;
    frame.style.height = `${Math.max(frame.clientHeight, data.height)}px`;
    tell(frame);
  });
  document.addEventListener("explorable:theme", () => frames.forEach(tell));
  frames.forEach(tell);
}
