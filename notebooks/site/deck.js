// Starts a deck. Slides are filled by estimate, so each is first measured with this machine's fonts.

/** A slide with room to spare is enlarged below its title, and one that is too full is shrunk. */
function fit(frame) {
  const sheet = frame.firstElementChild;
  const overflows = () =>
    frame.scrollHeight > frame.clientHeight || frame.scrollWidth > frame.clientWidth;
  // Long lines of code would wrap, and text beside a picture has no width to spare.
  const isWide = [...sheet.querySelectorAll("pre")].some((pre) => /.{81}/.test(pre.textContent));
  let zoom = isWide || sheet.querySelector("h1, .beside") ? 1 : 1.24;
  while (zoom > 0.01) {
    sheet.style.zoom = zoom;
    sheet.firstElementChild.style.zoom = Math.min(1, 1 / zoom);
    if (!overflows()) return;
    zoom = zoom > 1 ? Math.max(1, zoom - 0.12) : zoom * 0.97;
  }
}

for (const frame of document.querySelectorAll(".frame")) {
  frame.parentElement.classList.add("measured");
  fit(frame);
  frame.parentElement.classList.remove("measured");
}

Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0,
  maxScale: 4,
  center: false,
  controls: false,
  hash: true,
  slideNumber: "c/t",
  transition: "none",
  scrollActivationWidth: null,
  pdfSeparateFragments: false,
  plugins: [RevealNotes],
});
