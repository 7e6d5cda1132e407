// Printing. The decision chart prints its #sheet (charts.css), the Report page its report, and any other page itself.
(() => {
  const MARKING_LETTERS = 70; // that are sure to fit on a printed line
  const MOST_ROWS = 2000;
  const all = (selector) => document.querySelectorAll(selector);

  document.addEventListener("click", ({ target }) => {
    if (target.matches(".button.print")) (document.querySelector("#report-preview iframe")?.contentWindow ?? window).print();
  });

  // Plotly cannot redraw for paper in time, so each chart is scaled to its printed card.
  function scale(svg) {
    const [width, height] = ["width", "height"].map((side) => svg.getAttribute(side));
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    svg.closest(".graph").style.setProperty("--drawn", `${width} / ${height}`);
  }

  // A grid draws only the rows in view, so paper gets a plain table of all that pass its filters.
  function tabulate(grid) {
    const api = dash_ag_grid.getApi(grid.id);
    const columns = api.getAllDisplayedColumns().filter((column) => column.getColDef().field);
    const rows = [];
    api.forEachNodeAfterFilterAndSort((row) => rows.push(row));
    const cells = (rowNode) => columns.map((colKey) => String(api.getCellValue({ rowNode, colKey, useFormatter: true }) ?? ""));
    const holder = Object.assign(document.createElement("div"), { className: "printed-grid" });
    holder.dataset.table = JSON.stringify([columns.map((column) => api.getDisplayNameForColumn(column, "header")), ...rows.slice(0, MOST_ROWS).map(cells)]);
    dash_clientside.dynamo.buildTable(holder);
    if (rows.length > MOST_ROWS) holder.append(`… and ${(rows.length - MOST_ROWS).toLocaleString("en")} more rows.`);
    grid.after(holder);
  }

  addEventListener("beforeprint", () => {
    const marking = document.querySelector("#frame > .marking")?.textContent ?? "";
    document.documentElement.style.setProperty("--marking-lines", Math.ceil(marking.length / MARKING_LETTERS));
    all(".chart svg.main-svg").forEach(scale);
    all(".grid[id]").forEach(tabulate);
  });
  addEventListener("afterprint", () => {
    all(".chart svg.main-svg").forEach((svg) => svg.removeAttribute("viewBox"));
    all(".printed-grid").forEach((holder) => holder.remove());
  });
})();
