// Light or dark, and larger on a wall. Charts are drawn by the server, so it is told through the store "theme".
(() => {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let told;

  function apply() {
    const dark = (localStorage.getItem("dynamo-theme") ?? (system.matches ? "dark" : "light")) === "dark";
    const scale = Math.max(1, Math.floor(10 * Math.min(innerWidth / 1440, innerHeight / 860)) / 10);
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    document.documentElement.style.fontSize = `${14 * scale}px`;
    return { dark, scale };
  }

  function update() {
    const theme = apply();
    if (told && JSON.stringify(theme) !== JSON.stringify(told)) dash_clientside.set_props("theme", { data: (told = theme) });
  }

  apply();
  window.dash_clientside.dynamo.theme = () => (told = apply());
  system.addEventListener("change", update);
  addEventListener("resize", update);
  document.addEventListener("click", ({ target }) => {
    if (!target.matches(".theme-switch")) return;
    localStorage.setItem("dynamo-theme", apply().dark ? "light" : "dark");
    update();
  });
})();
