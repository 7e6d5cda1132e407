// Keep asking the server whether anything is new, and say so loudly when it does not answer.
(() => {
  const TIMEOUT = 4000;
  const seen = {};
  let contact = new Date();
  let failures = 0;
  let every = 500;
  let lost = false;

  // A request can be lost between two polls that succeed, and a ticker would rest for ever awaiting its answer.
  const UNANSWERED = [0, 502, 503, 504];
  new PerformanceObserver((requests) => {
    lost ||= requests.getEntries().some(({ name, responseStatus }) => name.includes("/_dash-") && UNANSWERED.includes(responseStatus));
  }).observe({ type: "resource" });

  function tell(store, key) {
    if (seen[store] === key) return;
    seen[store] = key;
    dash_clientside.set_props(store, { data: `${key} ${Date.now()}` });
  }

  function leave(go) {
    go();
    return new Promise((resume) => setTimeout(resume, TIMEOUT)); // polling on would restart a slow navigation
  }

  const signIn = () => leave(() => location.assign(`/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`));

  async function poll() {
    const header = document.querySelector("header[data-event]");
    if (!header) return;
    const { event, title } = header.dataset;
    document.title = title;
    const drawn = { ...document.getElementById("drawn-at")?.dataset };
    if (drawn.revision && !seen.pulse && !failures) {
      Object.assign(seen, { revision: `${event} ${drawn.revision}`, pulse: `${event} ${drawn.token}` });
    }
    try {
      const response = await fetch(`/api/pulse${event && "/"}${event}`, { signal: AbortSignal.timeout(TIMEOUT) });
      if (response.status === 401) return signIn();
      const { revision, token, footing, pause, visitor, error } = await response.json();
      if (error) throw new Error(error, { cause: "refused" });
      // The page was drawn for one person and role.
      if ((seen.visitor ??= visitor) !== visitor) return leave(() => location.reload());
      if (failures || lost) {
        // A move to another page, or a repaint, may have been lost with the connection.
        if (document.getElementById("drawn-for").dataset.path !== location.pathname) return leave(() => location.reload());
        delete seen.revision, delete seen.pulse, delete seen.redraw;
        lost = false;
      }
      tell("revision", `${event} ${revision}`);
      tell("pulse", `${event} ${token}`);
      if (revision > drawn.revision && footing !== drawn.footing) tell("redraw", `${event} ${revision}`);
      every = 1000 * pause;
      failures = 0;
      contact = new Date();
      document.body.classList.remove("disconnected");
    } catch (error) {
      if (++failures < 2 && error.name !== "TimeoutError") return;
      const cause = error.cause === "refused" ? error.message : "The connection to Dynamo is lost.";
      const since = `These numbers are as of ${contact.toLocaleTimeString()}, and may be out of date.`;
      dash_clientside.set_props("offline", { children: `Not live. ${cause} ${since} Still trying…` });
      document.body.classList.add("disconnected");
    }
  }

  (async () => {
    for (;;) {
      await poll();
      await new Promise((resume) => setTimeout(resume, every));
    }
  })();
})();
