// The what-if sliders: a native range and a text box for each lever, and the address that holds their state.
(() => {
  const WHILE_DRAGGING = 90; // ms between updates
  const SETTLED_AFTER = 400;
  const SUFFIXES = { k: 1e3, m: 1e6, b: 1e9, t: 1e12 };
  const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 4 });
  let levers = [];
  let prefix, path, sending, settling;

  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };

  function shown(value, { unit }) {
    if (unit === "money") return `${value < 0 ? "−" : ""}${prefix}${compact.format(Math.abs(value)).replace("K", "k")}`;
    return { percent: `${+(100 * value).toPrecision(6)}%`, times: `×${value}`, plain: `${value}` }[unit];
  }

  // "2M", "$-1,500" or "85%". A comma that does not group thousands could be a decimal mark, so it is refused.
  function typed(text, { unit }) {
    const bare = text.replace(prefix.trim(), "").replace(/[\s×%]/g, "").replace("−", "-").toLowerCase();
    const [, digits, suffix] = bare.match(/^([-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:e[-+]?\d+)?)([kmbt]?)$/) ?? [];
    const value = parseFloat(digits?.replaceAll(",", "")) * (SUFFIXES[suffix] ?? 1);
    return +(unit === "percent" ? value / 100 : value).toPrecision(15);
  }

  function positionOf(value, { stops }) {
    const above = stops.findIndex((stop) => stop >= value);
    if (above <= 0) return above ? stops.length - 1 : 0;
    return above - (stops[above] - value) / (stops[above] - stops[above - 1]);
  }

  function set(lever, value) {
    lever.value = value;
    lever.range.value = Math.round(positionOf(value, lever));
    lever.range.ariaValueText = lever.box.value = shown(value, lever);
    lever.box.setCustomValidity("");
    lever.was.textContent = value === lever.stated ? "" : `was ${shown(lever.stated, lever)}`;
  }

  const settings = () => Object.fromEntries(levers.filter((l) => l.value !== l.stated).map((l) => [l.key, l.value]));

  function send() {
    clearTimeout(sending);
    sending = null;
    if (document.getElementById("levers")) dash_clientside.set_props("what-if-settings", { data: settings() });
  }

  function writeAddress() {
    const query = new URLSearchParams(settings()).toString();
    if (location.pathname === path) history.replaceState(history.state, "", path + (query && "?") + query);
  }

  const outdate = (outdated) => document.querySelector(".what-if")?.classList.toggle("outdated", outdated);

  // The marks, the map and the address are slower, so they wait until the sliders rest.
  function settleSoon() {
    outdate(true);
    clearTimeout(settling);
    settling = setTimeout(() => {
      settling = null;
      if (!document.getElementById("levers")) return;
      writeAddress();
      dash_clientside.set_props("what-if-settled", { data: settings() });
    }, SETTLED_AFTER);
  }

  function moved(lever, value, { dragging = false } = {}) {
    set(lever, value);
    // Only money is quick enough to follow a drag.
    if (!dragging) send();
    else if (lever.unit === "money") sending ??= setTimeout(send, WHILE_DRAGGING);
    settleSoon();
  }

  function row(lever) {
    const ariaLabel = `${lever.group}: ${lever.label}`;
    const slide = (dragging) => () => moved(lever, lever.stops[lever.range.value], { dragging });
    lever.range = element("input", { type: "range", max: lever.stops.length - 1, ariaLabel, oninput: slide(true), onchange: slide(false) });
    lever.box = element("input", { type: "text", ariaLabel, spellcheck: false });
    lever.box.onchange = () => {
      const value = typed(lever.box.value, lever);
      if (Number.isFinite(value)) return moved(lever, value);
      lever.box.setCustomValidity("Type a number, such as 2500, 1.5k or 2M.");
      lever.box.reportValidity();
    };
    lever.range.dataset.key = lever.box.dataset.key = lever.key;
    lever.was = element("small");
    lever.marks = element("div", { className: "marks" });
    const label = element("span", {}, lever.label, " ", lever.was);
    return element("div", { className: "lever" }, label, lever.range, lever.box, lever.marks);
  }

  window.dash_clientside.levers = {
    async build(data) {
      while (!document.getElementById("levers")) await new Promise(requestAnimationFrame);
      const query = new URLSearchParams(location.search);
      const groups = new Map();
      path = location.pathname;
      ({ prefix, levers } = structuredClone(data));
      for (const lever of levers) {
        if (!groups.has(lever.group)) groups.set(lever.group, element("details", {}, element("summary", {}, lever.group)));
        groups.get(lever.group).append(row(lever));
        const asked = parseFloat(query.get(lever.key));
        set(lever, Number.isFinite(asked) ? asked : lever.stated);
        groups.get(lever.group).open ||= lever.value !== lever.stated || (lever.unit === "money" && lever.stated !== 0);
      }
      const form = document.getElementById("levers");
      form.onsubmit = () => false;
      form.replaceChildren(...groups.values());
      settleSoon();
      return settings();
    },

    mark(flips) {
      if (!settling) outdate(false);
      for (const lever of levers) {
        const marks = (flips?.[lever.key] ?? []).map(({ at, below, above, colour }) => {
          const amount = shown(+at.toPrecision(2), lever);
          const mark = element("span", { title: `Below ${amount}: ${below}. Above: ${above}.` }, "▲", element("small", {}, amount));
          Object.assign(mark.style, { left: `${(100 * positionOf(at, lever)) / (lever.stops.length - 1)}%`, color: colour });
          return mark;
        });
        lever.marks.replaceChildren(...marks);
      }
    },
  };

  // A typed value moves its lever only as the click begins, so the address is behind when it is copied or left.
  document.addEventListener(
    "click",
    ({ target }) => settling && target.closest(".copy-link, a") && writeAddress(),
    { capture: true },
  );

  document.addEventListener("click", ({ target }) => {
    if (!target.matches(".reset-levers")) return;
    for (const lever of levers) set(lever, lever.stated);
    send();
    settleSoon();
  });
})();
