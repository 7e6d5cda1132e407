// The set-up editor's controls. They are native, so that a repaint never takes the cursor or what is being typed.
(() => {
  const BUTTONS = { button: "button", primary: "button primary", tile: "template" };
  const built = new WeakMap();
  const opened = new Set();
  let edits = [];
  let number = 0;
  let focused; // the key with the cursor and, until it is sent, its text
  let lastDrop;

  const make = (tag, settings) => Object.assign(document.createElement(tag), settings);
  const editor = () => document.getElementById("setup");
  const waiting = () => edits.filter((edit) => edit.scope === editor().dataset.scope && edit.number > Number(editor().dataset.applied));

  function send(key, value) {
    number = Math.max(number + 1, Date.now(), Number(editor().dataset.applied || 0) + 1);
    edits = [...waiting(), { scope: editor().dataset.scope, number, key, value }];
    dash_clientside.set_props("setup-edits", { data: edits });
    dash_clientside.set_props("setup-refusal", { children: null });
    if (key === "go") document.querySelector("main").scrollTo(0, 0);
  }

  function create({ key, kind }) {
    if (BUTTONS[kind]) {
      const button = make("button", { className: BUTTONS[kind] });
      button.dataset.key = key;
      return button;
    }
    const control = make({ select: "select", area: "textarea" }[kind] || "input", { id: `setup:${encodeURIComponent(key)}`, spellcheck: false, autocomplete: "off" });
    if (kind === "check") control.type = "checkbox";
    control.dataset.key = key;
    control.setAttribute("aria-describedby", `${control.id}:note`);
    const entry = make("div", { className: `entry ${kind}` });
    entry.append(make("label", { htmlFor: control.id }), control, make("small", { id: `${control.id}:note` }));
    return entry;
  }

  function update(element, { key, kind, label, value, hint, error, choices }) {
    if (kind === "tile") return element.replaceChildren(make("strong", { textContent: label }), make("small", { textContent: hint }));
    if (BUTTONS[kind]) return Object.assign(element, { textContent: label, ariaLabel: `${label} ${hint}`.trim() });
    const [caption, control, note] = element.children;
    caption.textContent = label;
    note.textContent = error ? `${error} ${value ? "" : hint}`.trim() : hint;
    control.ariaInvalid = Boolean(error);
    if (kind === "select" && control.dataset.choices !== JSON.stringify(choices)) {
      control.dataset.choices = JSON.stringify(choices);
      control.replaceChildren(...choices.map(([choice, text]) => new Option(text, choice)));
    }
    const typed = focused?.key === key ? focused.text : undefined;
    const shown = typed ?? waiting().findLast((edit) => edit.key === key)?.value ?? value;
    if (kind === "check") control.checked = Boolean(shown);
    else if (control.value !== shown) {
      const whole = control === document.activeElement && control.selectionStart === 0 && control.selectionEnd === control.value.length;
      control.value = shown;
      if (whole) control.select();
    }
    if (error) element.closest("details")?.setAttribute("open", "");
  }

  function build(row) {
    const stamp = `${editor().dataset.applied} ${row.dataset.fields}`;
    const before = built.get(row) || { elements: new Map() };
    if (before.stamp === stamp) return;
    const elements = new Map();
    for (const field of JSON.parse(row.dataset.fields)) {
      const name = `${field.kind} ${field.key}`;
      elements.set(name, before.elements.get(name) || create(field));
    }
    built.set(row, { stamp, elements });
    before.elements.forEach((element, name) => elements.has(name) || element.remove());
    [...elements.values()].forEach((element, at) => row.children[at] === element || row.insertBefore(element, row.children[at] || null));
    for (const field of JSON.parse(row.dataset.fields)) update(elements.get(`${field.kind} ${field.key}`), field);
  }

  new MutationObserver(() => {
    if (!editor()) return (edits = []);
    for (const details of editor().querySelectorAll("#setup-form details:not([open])")) details.open = opened.has(details.firstChild.textContent);
    editor().querySelectorAll("[data-fields]").forEach(build);
    if (focused && !focused.element.isConnected && document.activeElement === document.body) {
      const { key, value, text } = focused;
      const again = [...editor().querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key && dataset.value === value);
      (again || editor().querySelector("[aria-current]"))?.focus({ preventScroll: true });
      if (again && text !== undefined) focused.text = text;
    }
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-fields", "data-applied"] });

  const own = (target) => editor() && target.closest?.(".setup-page [data-key]");
  const commit = (control) => {
    if (focused?.element === control) delete focused.text;
    send(control.dataset.key, control.type === "checkbox" ? (control.checked ? "yes" : "") : control.value);
  };
  const typing = (target) => focused?.element === target && focused.text !== undefined;

  document.addEventListener("focusin", ({ target }) => {
    focused = own(target) ? { element: target, key: target.dataset.key, value: target.dataset.value } : undefined;
  });
  document.addEventListener("input", ({ target }) => {
    if (!own(target)) return;
    if (target.matches("select, [type=checkbox]") || focused?.element !== target) commit(target);
    else focused.text = target.value;
  });
  // A control that a repaint takes away also loses the cursor, and must not send half a number.
  document.addEventListener("focusout", ({ target, relatedTarget }) => {
    if (!typing(target)) return;
    if (relatedTarget) commit(target);
    else setTimeout(() => target.isConnected && typing(target) && commit(target));
  });
  document.addEventListener("keydown", ({ key, target }) => key === "Enter" && target.matches("input") && typing(target) && commit(target));
  document.addEventListener("click", ({ target }) => {
    const title = target.closest("#setup-form summary");
    if (title) opened[title.parentNode.open ? "delete" : "add"](title.textContent);
    const button = own(target);
    if (!button?.matches("button")) return;
    if (button.dataset.key !== "discard" || confirm("Discard what you have entered?")) send(button.dataset.key, button.dataset.value || "");
  });

  window.dash_clientside.dynamo.dropped = (files) => {
    const zone = dash_clientside.callback_context.triggered[0]?.prop_id.replace(/-files\.data$/, "");
    if (files && files[0].at !== lastDrop) send(zone, files);
    lastDrop = files?.[0].at ?? lastDrop;
  };
})();
