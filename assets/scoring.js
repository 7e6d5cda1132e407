// The trials page: which rows are chosen, and the dialog that acts on them. A native dialog keeps and returns focus.
(() => {
  const grid = () => dash_ag_grid.getApiAsync("trials-grid");
  window.dash_clientside = window.dash_clientside || {};
  window.dash_clientside.dynamo = {
    ...window.dash_clientside.dynamo,
    chosenTrials(rows) {
      const count = rows?.length ?? 0;
      return [[!count, !count, count !== 1], count ? `${count.toLocaleString("en")} selected` : "Click trials to select them, or use the arrow keys and Space"];
    },
    async askScoring(_clicks, revision) {
      const pressed = dash_clientside.dynamo.pressed();
      if (!pressed.act) return dash_clientside.no_update;
      const keys = (await grid()).getSelectedRows().map((row) => row.key);
      return keys.length ? { ...pressed, revision, keys: keys.sort((a, b) => a - b) } : dash_clientside.no_update;
    },
    // False follows a save. Left selected, those trials would be scored again with the next ones.
    showScoring(open) {
      const dialog = document.getElementById("scoring");
      if (open === false) {
        // In this order, or a quick click on the next trial would be deselected too.
        grid().then((api) => api.deselectAll()).finally(() => dialog.close());
      } else if (open) {
        dialog.showModal();
        const focus = (tries) => {
          const form = dialog.querySelector(`[data-drawn="${open}"]`);
          const first = form?.querySelector("input");
          if (first) first.focus();
          else if (tries && dialog.open) requestAnimationFrame(() => focus(tries - 1));
        };
        focus(120);
      }
    },
  };

  document.addEventListener("click", ({ target }) => target.id === "scoring-close" && target.closest("dialog").close());
  document.addEventListener("keydown", ({ key, target, repeat, isComposing }) => {
    if (key === "Enter" && !repeat && !isComposing && target.matches("#scoring input")) document.getElementById("scoring-save").click();
  });
})();
