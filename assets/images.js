// "Save image": a chart as a PNG with its title, its event and the marking. It is all drawn here, in the browser.
(() => {
  const SCALE = 2;
  const PAD = 16;
  const LEAST_WIDTH = 520;

  async function caption() {
    const { event, title } = document.querySelector("header[data-event]").dataset;
    if (!event) return { about: title, marking: "" };
    // Without its marking an image must not be saved at all.
    const answer = fetch(`/download/${event}/caption`).then((response) => response.json());
    const { when, marking, error } = await answer.catch(() => ({ error: "Dynamo cannot be reached, so its marking is unknown." }));
    if (error) throw new Error(error);
    return { about: `${title} · ${when}`, marking };
  }

  function wrapped(pen, text, width) {
    const fits = (line) => pen.measureText(line.trimEnd()).width <= width;
    const pieces = (text.match(/\S+\s*/g) ?? []).flatMap((word) => (fits(word) ? [word] : [...word]));
    return pieces.reduce((lines, piece) => (lines.length && fits(lines.at(-1) + piece) ? lines.with(-1, lines.at(-1) + piece) : [...lines, piece]), []);
  }

  function compose(chart, title, { about, marking }) {
    const look = getComputedStyle(document.documentElement);
    const [paper, ink, muted] = ["--paper", "--ink", "--muted"].map((name) => look.getPropertyValue(name));
    const canvas = document.createElement("canvas");
    const pen = canvas.getContext("2d");
    const width = Math.max(chart.width / SCALE, LEAST_WIDTH) + 2 * PAD;
    const words = (text, size, weight, colour, band) => {
      const font = (pen.font = `${weight} ${size}px ${look.fontFamily}`);
      return wrapped(pen, text, width - 2 * PAD).map((line) => ({ line, font, colour, band, height: Math.ceil(size * 1.5) }));
    };
    const mark = words(marking, 13, 700, paper, ink);
    const gap = { height: PAD / 2 };
    const rows = [...mark, gap, ...words(title, 17, 650, ink), ...words(about, 12, 400, muted), gap, { chart, height: chart.height / SCALE }, gap, ...mark];

    Object.assign(canvas, { width: width * SCALE, height: rows.reduce((sum, row) => sum + row.height, 0) * SCALE });
    pen.fillStyle = paper;
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.scale(SCALE, SCALE);
    for (const row of rows) {
      if (row.chart) pen.drawImage(chart, (width - chart.width / SCALE) / 2, 0, chart.width / SCALE, row.height);
      if (row.band) Object.assign(pen, { fillStyle: row.band }).fillRect(0, 0, width, row.height);
      if (row.line) {
        Object.assign(pen, { font: row.font, fillStyle: row.colour, textBaseline: "middle", textAlign: row.band ? "center" : "left" });
        pen.fillText(row.line.trimEnd(), row.band ? width / 2 : PAD, row.height / 2);
      }
      pen.translate(0, row.height);
    }
    return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
  }

  // A dialog names its case, and the decision chart its chosen view.
  function titleOf(card) {
    const subject = card.closest(".dialog")?.querySelector("h1") ?? card.closest(".picture")?.querySelector("input:checked")?.closest("label");
    const own = [...card.querySelector("h2").childNodes].find((node) => node.nodeName !== "SMALL");
    return [subject, own].map((node) => node?.textContent.trim()).filter(Boolean).join(": ");
  }

  async function save(card) {
    const graph = card.querySelector(".js-plotly-plot");
    if (!graph) throw new Error("The chart is not drawn yet.");
    const title = titleOf(card);
    const size = { width: graph.clientWidth, height: graph.clientHeight, scale: SCALE };
    const [src, words] = await Promise.all([Plotly.toImage(graph, { format: "png", ...size }), caption()]);
    const chart = Object.assign(new Image(), { src });
    await chart.decode();
    const href = URL.createObjectURL(await compose(chart, title, words));
    const name = `${document.querySelector("header[data-event]").dataset.event} ${title || "chart"}`.match(/[\p{L}\p{N}@]+/gu).join("-");
    Object.assign(document.createElement("a"), { href, download: `${name.toLowerCase()}.png` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  document.addEventListener("click", ({ target }) => {
    if (!target.matches(".save-image")) return;
    save(target.closest(".chart")).catch((error) => {
      dash_clientside.set_props("alert-text", { children: `The image was not saved. ${error.message}` });
      dash_clientside.set_props("alert", { hidden: false });
    });
  });
})();
