// Printing. The decision chart prints its #sheet (charts.css), the Report page its report, and any other page itself.
(() => {
  document.addEventListener("click", ({ target }) => {
    if (target.matches(".button.print")) (document.querySelector("#report-preview iframe")?.contentWindow ?? window).print();
  });

  // Plotly cannot redraw for paper in time, so each chart is scaled to its printed card.
  const drawings = () => document.querySelectorAll("main .chart svg.main-svg");
  addEventListener("beforeprint", () => {
    for (const svg of drawings()) svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
    for (const graph of document.querySelectorAll("main .chart .graph")) {
      const svg = graph.querySelector("svg.main-svg");
      if (svg) graph.style.setProperty("--drawn", `${svg.getAttribute("width")} / ${svg.getAttribute("height")}`);
    }
    const marking = document.querySelector(".marking")?.textContent ?? "";
    document.documentElement.style.setProperty("--marking-lines", Math.ceil(marking.length / 70));
  });
  addEventListener("afterprint", () => drawings().forEach((svg) => svg.removeAttribute("viewBox")));
})();
