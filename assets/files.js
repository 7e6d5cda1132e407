// Drop zones. Files go to the server as they are; Dash's own upload would send them as base64 with every callback.
(() => {
  function csrfHeader() {
    const { csrf_token_name: name, csrf_header_name: header } = JSON.parse(document.getElementById("_dash-config").textContent);
    const cookie = document.cookie.split("; ").find((pair) => pair.startsWith(`${name}=`));
    return cookie ? { [header]: cookie.slice(name.length + 1) } : {};
  }

  async function stage(file, limit) {
    if (file.size > limit) throw new Error(`${file.name} is larger than the limit of ${Math.round(limit / 1e6)} MB.`);
    const body = new FormData();
    body.append("file", file);
    const response = await fetch("/api/staged", { method: "POST", body, headers: csrfHeader() }).catch(() => {
      throw new Error(`${file.name} could not be sent. If it is open in another program, close it and try again.`);
    });
    const staged = await response.json().catch(() => ({ error: `${file.name} was refused on its way to Dynamo (HTTP ${response.status}).` }));
    if (staged.error) throw new Error(staged.error);
    return { ...staged, at: Date.now() };
  }

  async function take(zone, files) {
    const { store, several, limit } = zone.querySelector("[data-store]").dataset;
    if (!files.length) return;
    zone.classList.add("busy");
    try {
      if (files.length > 1 && several !== "true") throw new Error("Drop one file at a time, so that each gets its preview.");
      dash_clientside.set_props(store, { data: await Promise.all(files.map((file) => stage(file, Number(limit)))) });
      dash_clientside.set_props("alert", { hidden: true });
    } catch (error) {
      dash_clientside.set_props("alert-text", { children: error.message });
      dash_clientside.set_props("alert", { hidden: false });
    } finally {
      zone.classList.remove("busy");
    }
  }

  // Dash has no plain file input, so each zone is given one as it appears.
  new MutationObserver(() => {
    for (const slot of document.querySelectorAll("[data-store]:empty")) {
      const input = Object.assign(document.createElement("input"), { type: "file", multiple: slot.dataset.several === "true" });
      input.addEventListener("change", async () => {
        await take(slot.closest(".drop-zone"), [...input.files]);
        input.value = ""; // or choosing the same file, once mended, would do nothing
      });
      slot.append(input);
    }
  }).observe(document.body, { childList: true, subtree: true });

  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault(); // a near miss must not make the browser open the file
      const zone = event.target.closest?.(".drop-zone");
      zone?.classList.toggle("over", kind === "dragover");
      if (zone && kind === "drop") take(zone, [...event.dataTransfer.files]);
    });
  }

  window.dash_clientside.dynamo.answers = (values, _files, ids, before) => {
    const newFile = dash_clientside.callback_context.triggered.some((source) => source.prop_id.endsWith("-files.data"));
    const answers = newFile ? {} : { ...before };
    if (!newFile) ids.forEach((id, at) => values[at] && (answers[decodeURIComponent(id.key.replace(/../g, "%$&"))] = values[at]));
    return JSON.stringify(answers) === JSON.stringify(before) ? dash_clientside.no_update : answers;
  };
})();
