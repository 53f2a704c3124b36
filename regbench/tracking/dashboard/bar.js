// Runs before MLflow's own script, with the views in `REGBENCH`. MLflow forgets a saved view on
// Reload and Back, so a link to one is turned into the browser's own lasting state instead.
(() => {
  const { experiment, views, hasOwnDescription } = REGBENCH;
  const RUNS = `/experiments/${experiment}/runs`;
  const STATE = `MLflowLocalStorage-1.1-ExperimentPage-["${experiment}"]-ReactComponentState`;
  const APPLIED = `regbench.view.${experiment}`;

  const address = () => new URL(location.hash.slice(1) || "/", location.origin);
  const applied = () => views.find((view) => view.key === localStorage.getItem(APPLIED));

  // The view that the address names: by a link to it, by its filter, or by its figure.
  function addressed() {
    const { pathname, searchParams } = address();
    if (pathname !== RUNS) {
      return views.find((view) => view.figure && pathname === `${RUNS}/${view.figure}/artifacts/study.png`);
    }
    const key = searchParams.get("viewStateShareKey");
    return views.find((view) => key === `regbench-${view.key}`)
      ?? views.find((view) => view.layout.searchFilter === searchParams.get("searchFilter"));
  }

  // True if MLflow has to start again, as it reads this state only once.
  function apply() {
    const view = addressed(), query = address().searchParams;
    if (!view || view.figure || (view === applied() && !query.has("viewStateShareKey"))) return false;
    localStorage.setItem(STATE, JSON.stringify({ ...view.layout, viewMaximized: true }));
    localStorage.setItem(APPLIED, view.key);
    query.delete("viewStateShareKey");
    for (const key of ["searchFilter", "orderByKey", "orderByAsc"]) {
      if (!query.has(key)) query.set(key, view.layout[key]);
    }
    history.replaceState(null, "", `#${RUNS}?${query}`);
    return true;
  }

  // Text goes in as text, never as markup.
  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function navigation(current) {
    const fits = views.at(-1);
    const latest = views.filter((view, place) => view !== fits && place === views.findIndex((other) => other.title === view.title));
    const tabs = [...latest, fits].map((view) => {
      const tab = element("a", { href: view.link, title: view.name }, view.tab);
      if (view === current) tab.setAttribute("aria-current", "page");
      return tab;
    });
    const parts = [element("b", {}, "regbench"), element("div", {}, ...tabs.slice(0, -1)), tabs.at(-1)];
    if (views.length > tabs.length || tabs.length > 4) {
      const options = views.map((view) => element("option", { value: view.link }, view.name));
      const menu = element("select", { ariaLabel: "All views" }, element("option", {}, `All ${views.length} views`), ...options);
      menu.onchange = () => { location.hash = menu.value; };
      parts.push(menu);
    }
    return element("nav", {}, ...parts);
  }

  // MLflow's own page has no room on a phone, so there this stands in its place.
  function leaders([[, ...headings], ...rows]) {
    const row = (tag, ...cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
    const lines = rows.map(([id, name, error]) => row("td", element("a", { href: `regbench/runs/${id}` }, name), error));
    return element("table", {}, row("th", ...headings), ...lines);
  }

  function findings(view) {
    const query = address().searchParams, isTable = query.get("compareRunsMode") !== "CHART";
    query.set("compareRunsMode", isTable ? "CHART" : "TABLE");
    const report = element("a", { href: `regbench/report?sweep=${encodeURIComponent(view.sweep ?? "")}` }, "Report");
    const basis = element("p", { className: "basis" }, element("span", {}, [view.name, view.basis].filter(Boolean).join(": ")), report);
    if (view.rows) basis.append(element("a", { className: "mode", href: `#${RUNS}?${query}` }, isTable ? "Charts" : "Table"));
    const remarks = view.figure
      ? [view.verdict, ...view.remarks].map((text) => element("p", {}, text))
      : view.remarks.map((text) => element("p", { className: "remark" }, text));
    const figure = view.figure && element("img", { alt: "The study's figure", src: `get-artifact?path=study.png&run_uuid=${view.figure}` });
    return [element("p", { className: "verdict" }, view.figure ? view.title : view.verdict), ...remarks, basis, figure || leaders(view.leaders)];
  }

  let drawnFor;
  function draw() {
    if (drawnFor === location.hash) return;
    drawnFor = location.hash;
    const view = addressed(), run = address().pathname.match(/\/runs\/([0-9a-f]{32})/);
    const parts = [navigation(view)];
    if (view?.verdict) parts.push(...findings(view));
    else if (run) parts.push(element("p", {}, element("a", { href: `regbench/runs/${run[1]}` }, "This run's summary, curves and coefficients")));
    document.getElementById("regbench")?.remove();
    document.body.prepend(element("header", { id: "regbench" }, ...parts));
    document.querySelector("#regbench [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    const { classList } = document.body;
    classList.toggle("regbench-study", Boolean(view?.figure));
    classList.toggle("regbench-board", Boolean(view?.rows));
    classList.toggle("regbench-long-names", Boolean(view?.leaders.some(([, name]) => name.length > 22)));
    classList.toggle("regbench-described", Boolean(view && hasOwnDescription));
  }

  if (address().pathname === "/" && !location.hash) history.replaceState(null, "", views[0].link);
  // The Assistant would open over a third of the first visit's window.
  localStorage.setItem("mlflow.assistant.fab.autoOpenedOnFirstLoad_v1", "true");
  apply();

  addEventListener("DOMContentLoaded", () => {
    draw();
    // MLflow's router changes the address without an event, but never without drawing.
    new MutationObserver(draw).observe(document.getElementById("root"), { childList: true, subtree: true });
  });
  addEventListener("popstate", (event) => {
    if (!apply()) return draw();
    event.stopImmediatePropagation();
    location.reload();
  });
  // A run's name in the list leads to its figures. That page links to MLflow's own.
  addEventListener("click", (event) => {
    const run = event.target.closest?.("#root .ag-root a")?.hash.match(/\/runs\/([0-9a-f]{32})(\?|$)/);
    if (!run || !addressed() || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    event.stopPropagation();
    location.assign(`regbench/runs/${run[1]}`);
  }, true);
})();
