// Build a table inside each element with a `data-table` of rows, the header first. Cells are only ever text.
(() => {
  const NUMBER = /^[-−+±<>≤ ]*([A-Z]{3} |[$€£¥])?[\d.,]+[kMBT%]?( to .*| days?| trials?)?$|^(exact|n\/a)$/;
  const built = new WeakMap();

  // The keyboard's way to a case, since a square can only be clicked.
  function offerCases(table) {
    [...table.tBodies[0].rows].forEach(({ cells: [name] }, index) => {
      const onclick = () => dash_clientside.set_props("hinton", { clickData: { case: index } });
      name.replaceChildren(Object.assign(document.createElement("button"), { textContent: name.textContent, className: "link", onclick }));
    });
  }

  function build(holder) {
    if (built.get(holder) === holder.dataset.table || holder.closest("details:not([open])")) return;
    built.set(holder, holder.dataset.table);
    const [header, ...rows] = JSON.parse(holder.dataset.table);
    const numeric = header.map((_, at) => at > 0 && rows.some((row) => row[at]) && rows.every((row) => !row[at] || NUMBER.test(row[at])));
    const table = document.createElement("table");
    for (const [part, tag, lines] of [[table.createTHead(), "th", [header]], [table.createTBody(), "td", rows]]) {
      for (const line of lines) {
        const cells = line.map((textContent, at) => Object.assign(document.createElement(tag), { textContent, className: numeric[at] ? "number" : "" }));
        part.insertRow().append(...cells);
      }
    }
    if (holder.id === "hinton-table") offerCases(table);
    holder.replaceChildren(table);
  }

  window.dash_clientside.dynamo.buildTable = build;
  const buildAll = () => document.querySelectorAll("[data-table]").forEach(build);
  new MutationObserver(buildAll).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-table", "open"] });
})();
