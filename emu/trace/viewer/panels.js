// The panels that are text.

const hint = text => make("div", {className: "row hint"}, text);

function row(text, classes, onclick) {
  const className = ["row", ...Object.keys(classes).filter(name => classes[name])].join(" ");
  return make(onclick ? "button" : "div", {className, onclick}, text);
}

// centre scrolls a panel to a row that is out of view.
function centre(panel, element) {
  const top = element?.offsetTop;
  if (top < panel.scrollTop || top + element?.offsetHeight > panel.scrollTop + panel.clientHeight) panel.scrollTop = top - panel.clientHeight / 2;
}

const summaryOf = (trace, e) => `work-item ${trace.item(e).name}, phase ${trace.phase(e)}, line ${trace.line(e)}: ${trace.describe(e)}`;

class Source {
  constructor(view) { this.view = view; }

  update() {
    const {view} = this, {trace, now} = view, file = trace.file(now), panel = $("source");
    if (this.file !== file) {
      this.file = file;
      $("file").textContent = file.name;
      panel.replaceChildren();
      file.text.split(/\r?\n/).forEach((text, i) => {
        panel.appendChild(make("div", {className: "row line", onclick: () => view.goToLine(file, i + 1)}, text)).dataset.line = i + 1;
      });
    }
    const lineOf = e => trace.file(e) === file ? panel.children[trace.line(e) - 1] : undefined;
    for (const line of panel.querySelectorAll(".current, .marked")) line.classList.remove("current", "marked");
    for (const e of view.marked) lineOf(e)?.classList.add("marked");
    lineOf(now)?.classList.add("current");
    centre(panel, lineOf(now));
  }
}

function showVariables({trace, now}) {
  const item = trace.item(now), latest = new Map(), MOST = 200;
  for (const e of item.events) {
    if (e > now) break;
    if (trace.kind(e) === ASSIGN) entry(latest, trace.target(e), () => new Map()).set(trace.index(e), e);
  }
  const [first] = latest.keys(), events = [...latest.values()].flatMap(elements => [...elements.values()].slice(0, MOST));
  const rows = events.map(e => row(trace.describe(e) + (trace.target(e).func === first.func ? "" : `  (in ${trace.target(e).func})`), {current: e === now}));
  $("item").textContent = `of work-item ${item.name}`;
  $("variables").replaceChildren(...rows.length ? rows : [hint("The trace has none so far.")]);
}

function showHistory(view) {
  const {trace, now} = view, history = view.cell, AROUND = 100, panel = $("history");
  $("cell").textContent = history ? `of ${trace.element(history[0])}: ${history.length.toLocaleString("en")} accesses` : "";
  if (!history) return panel.replaceChildren(hint("Click a cell to see who read and wrote it."));
  const done = upTo(history, now);
  panel.replaceChildren(...history.slice(Math.max(done - AROUND, 0), done + AROUND).map(e => {
    const text = `${["read", "write", "atomic"][trace.kind(e)].padEnd(6)} by ${trace.item(e).name}, phase ${trace.phase(e)}, line ${trace.line(e)}: ${trace.value(e)}`;
    return row(text, {current: e === now, later: e > now, marked: view.marked.includes(e)}, () => view.go(e));
  }));
  centre(panel, panel.children[Math.max(Math.min(done, AROUND) - 1, 0)]);
}

function showFindings(view) {
  const {trace, now} = view;
  $("findings-panel").hidden = trace.findings.length === 0;
  $("findings").replaceChildren(...trace.findings.flatMap(finding => {
    const rows = [row(finding.text, {finding: true, warning: finding.severity === "warning"}, () => view.show(finding))];
    if (finding !== view.finding) return rows;
    if (finding.event < 0) rows.push(hint("It is outside this trace."));
    return rows.concat(view.marked.map(e => row(summaryOf(trace, e), {marked: true, current: e === now}, () => view.go(e))));
  }));
}

function showNow({trace, now, group}) {
  const kind = trace.kinds[trace.kind(now)], swatch = make("span", {className: "swatch"}, kind);
  swatch.style.setProperty("--colour", `var(--${kind})`);
  $("now").replaceChildren(`Work-item ${trace.item(now).name} of work-group ${group.name}, phase ${trace.phase(now)}, line ${trace.line(now)}: `, swatch, make("code", {}, trace.describe(now)));
  $("position").textContent = `${(now + 1).toLocaleString("en")} of ${trace.length.toLocaleString("en")}`;
  $("slider").value = now;
  $("group").selectedIndex = trace.groups.indexOf(group);
}
