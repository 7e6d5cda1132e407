// The what-if sliders: their labels, and the address that holds their state.
(() => {
  const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
  const shown = (value, lever) => `${value < 0 ? "−" : ""}${lever.prefix}${compact.format(Math.abs(value)).replace("K", "k")}`;

  window.dash_clientside.levers = {
    settings(values, levers) {
      const settings = {};
      levers.forEach((lever, at) => {
        const value = values[at] ?? lever.stated;
        const moved = value !== lever.stated;
        if (moved) settings[lever.key] = value;
        const label = document.getElementById(`lever-value-${at}`);
        if (!label) return;
        label.textContent = moved ? `${shown(lever.stated, lever)} → ${shown(value, lever)}` : shown(value, lever);
        label.classList.toggle("moved", moved);
      });
      const query = new URLSearchParams(settings).toString();
      history.replaceState(history.state, "", location.pathname + (query && "?") + query);
      return settings;
    },
    reset: (_clicks, levers) => levers.map((lever) => lever.stated),
  };
})();
