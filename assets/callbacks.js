// The callbacks that need no server. Other scripts add theirs to the same namespace.
window.dash_clientside = window.dash_clientside || {};
window.dash_clientside.dynamo = {
  ...window.dash_clientside.dynamo,
  yes: () => true,
  nothing: () => null,
  onlyWith: (value, wanted) => (wanted ? value : dash_clientside.no_update),
  // The id of the button that was clicked, among those of a pattern. Drawing them sets this off too, with no value.
  pressed() {
    const source = dash_clientside.callback_context.triggered.find(({ value }) => value);
    return source ? { ...JSON.parse(source.prop_id.replace(/\.n_clicks$/, "")), at: Date.now() } : dash_clientside.no_update;
  },
  async shownRows() {
    const keys = [];
    (await dash_ag_grid.getApiAsync("trials-grid")).forEachNodeAfterFilterAndSort((row) => keys.push(row.data.key));
    return keys;
  },
};

// The second click of a double click would repeat an action, and report that it failed.
document.addEventListener(
  "click",
  (event) => event.detail > 1 && event.target.matches(".button:not(.demo)") && event.stopImmediatePropagation(),
  { capture: true },
);

document.addEventListener("click", async ({ target }) => {
  if (target.matches(".copy-link")) {
    await navigator.clipboard.writeText(location.href);
    target.classList.add("done");
    setTimeout(() => target.classList.remove("done"), 1500);
  }
});
