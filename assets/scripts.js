// Fetch the scripts that only some pages use, before such a page is drawn. dynamo_core/web/scripts.py lists them.
(() => {
  const wanted = Object.entries(JSON.parse(document.querySelector('meta[name="scripts-on-demand"]').content));
  const loads = new Map();

  function load(src) {
    const start = (onload, fail) => {
      const onerror = () => (loads.delete(src), fail(new Error(`Could not load ${src}`)));
      document.head.append(Object.assign(document.createElement("script"), { src, async: false, onload, onerror }));
    };
    return loads.get(src) ?? loads.set(src, new Promise(start)).get(src);
  }

  window.dash_clientside.dynamo.equipped = async (path) => {
    const page = path.replace(/(.)\/+$/, "$1");
    await Promise.all(wanted.filter(([, pages]) => new RegExp(pages).test(page)).map(([src]) => load(src)));
    return path;
  };
})();
