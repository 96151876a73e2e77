// Opening "Cut graph" copies the page's one drawing and gives each edge and node its mark.
document.addEventListener("toggle", ({ target }) => {
  if (!target.matches(".docalc details[data-marks]") || target.querySelector("svg")) return;
  const original = target.closest(".docalc").querySelector(`[data-sheet="${target.dataset.of}"]`);
  const drawing = original.cloneNode(true);
  drawing.setAttribute("aria-label", "The graph with the cut edges faded");
  [...drawing.children].forEach((shape, i) => {
    const mark = target.dataset.marks[i];
    if (mark === "-") delete shape.dataset.m;
    else shape.dataset.m = mark;
  });
  target.querySelector("figure").prepend(drawing);
}, true);
