// Paper cannot scroll: once the maths is set, shrink whatever is wider than its column.
async () => {
  await MathJax.startup.promise;
  await document.fonts.ready;
  const boxes = [...document.querySelectorAll("div.math, .text_html, .cell_output pre, .pst-scrollable-table-container")];
  const scales = boxes.map((box) => box.clientWidth / box.scrollWidth);
  boxes.forEach((box, i) => {
    // Text that would become too small to read is wrapped instead.
    if (scales[i] < 0.7) box.classList.add("wrapped");
    if (scales[i] < 1) box.style.zoom = (0.98 * box.clientWidth) / box.scrollWidth;
  });
}
