// For keyboards and screen readers: the roles of Dash's controls, focus in overlays, and the skip link.
(() => {
  const all = (selector) => document.querySelectorAll(selector);
  const nameOf = (control) =>
    (control.closest(".field, fieldset, .row")?.querySelector("span, legend, strong") ?? control.closest(".card, main").querySelector("h1, h2"))?.firstChild?.textContent;

  // Dash calls its native radio buttons and checkboxes the options of a list box, which hides them from a screen reader.
  function mendRoles() {
    for (const option of all("main label[role=option], main label[aria-selected]")) {
      if (option.closest(".dash-dropdown-content")) continue;
      option.role = option.ariaSelected = null;
    }
    for (const list of all("main .dash-options-list[role=listbox]")) {
      if (!list.closest(".dash-dropdown-content")) list.role = "group";
    }
    // A dropdown takes focus through a hidden input. Its button can take it directly.
    for (const decoy of all(".dash-dropdown-focus-target:not([type])")) {
      decoy.type = "hidden";
      decoy.nextElementSibling.removeAttribute("aria-labelledby");
      Object.assign(decoy.nextElementSibling, { tabIndex: 0, role: "combobox", ariaLabel: nameOf(decoy) });
    }
    for (const thumb of all("[role=slider]:not([aria-label])")) thumb.ariaLabel = nameOf(thumb);
    for (const link of all(".page-link")) link.ariaCurrent = link.matches(".current") ? "page" : null;
  }

  function besides(element) {
    if (element.id === "frame") return [];
    return [...[...element.parentElement.children].filter((other) => other !== element), ...besides(element.parentElement)];
  }

  // As a native dialog does: the rest of the page is inert, and focus goes back to where it came from.
  let held = null;
  function holdFocus() {
    const dialog = document.querySelector(".overlay:not([hidden]) .dialog");
    if (dialog === (held?.dialog ?? null)) return;
    if (held) {
      for (const other of held.rest) other.inert = false;
      held.opener?.focus();
    }
    held = dialog && { dialog, opener, rest: besides(dialog.parentElement) };
    if (!held) return;
    for (const other of held.rest) other.inert = true;
    if (!dialog.contains(document.activeElement)) dialog.querySelector(".close").focus();
  }

  let opener = null;
  document.addEventListener("focusin", ({ target }) => target.closest(".overlay") || (opener = target));

  new MutationObserver(() => {
    mendRoles();
    holdFocus();
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["hidden", "aria-selected"] });

  document.addEventListener("keydown", ({ key }) => key === "Escape" && document.querySelector(".overlay:not([hidden]) .close")?.click());

  document.addEventListener("click", (event) => {
    if (event.target.matches(".overlay")) event.target.querySelector(".close").click();
    if (!event.target.matches(".skip")) return;
    event.preventDefault(); // the address holds the what-if settings, and is copied
    document.querySelector("main").focus();
  });
})();
