// What is chosen, and how the mouse and keys change it.

class View {
  now = 0;
  marked = []; // the accesses of the chosen finding

  constructor(trace) {
    this.trace = trace;
    this.group = trace.item(0).group;
    [this.source, this.timeline, this.memory] = [Source, Timeline, Memory].map(Panel => new Panel(this));
  }

  go(e) {
    if (e === undefined) return;
    this.now = clamp(e, 0, this.trace.length - 1);
    this.group = this.trace.item(this.now).group;
    for (const show of [showNow, showFindings, showVariables, showHistory]) show(this);
    for (const panel of [this.source, this.timeline, this.memory]) panel.update();
  }

  select(history) {
    this.cell = history;
    this.go(this.now);
  }

  show(finding) {
    this.finding = finding;
    this.marked = finding.accesses.filter(e => e >= 0).sort((a, b) => a - b);
    if (this.marked.length) this.cell = this.trace.history(this.marked[0]);
    this.go(this.marked.at(-1) ?? (finding.event < 0 ? this.now : finding.event));
  }

  showNextFinding() {
    const {findings} = this.trace;
    if (findings.length) this.show(findings[(findings.indexOf(this.finding) + 1) % findings.length]);
  }

  stepInItem(by) {
    const {events} = this.trace.item(this.now);
    this.go(events[upTo(events, this.now) - 1 + by]);
  }

  // stepItem goes to as far in the same phase, in another work-item.
  stepItem(by) {
    const {trace, now, timeline} = this, item = trace.item(now), other = this.group.items[item.row + by];
    if (!other) return;
    const [first, end] = timeline.eventsOf(other, trace.phase(now)), steps = upTo(item.events, now) - 1 - timeline.eventsOf(item, trace.phase(now))[0];
    this.go(other.events[Math.max(Math.min(first + steps, end - 1), 0)]);
  }

  stepPhase(by) {
    const {trace, now, group} = this, item = trace.item(now), phase = group.phases[group.phases.findIndex(p => p.number === trace.phase(now)) + by];
    if (phase) this.go(item.events[this.timeline.eventsOf(item, phase.number)[0]]);
  }

  // goToLine goes to the next event on a line, and after the last to the first.
  goToLine(file, line) {
    const {trace} = this;
    for (let n = 1; n <= trace.length; n++) {
      const e = (this.now + n) % trace.length;
      if (trace.line(e) === line && trace.file(e) === file) return this.go(e);
    }
  }
}

function listen(view) {
  const {trace} = view, dark = matchMedia("(prefers-color-scheme: dark)"), {style} = document.documentElement;
  const recolour = () => {
    readColours([...trace.kinds, "page", "panel", "rule", "ink", "faint", "current"]);
    view.go(view.now);
  };
  const step = (by, event) => event.shiftKey ? view.stepInItem(by) : view.go(view.now + by);
  const keys = {
    ArrowLeft: event => step(-1, event), ArrowRight: event => step(1, event),
    ArrowUp: () => view.stepItem(-1), ArrowDown: () => view.stepItem(1),
    PageUp: () => view.stepPhase(-1), PageDown: () => view.stepPhase(1),
    Home: () => view.go(0), End: () => view.go(trace.length),
    f: () => view.showNextFinding(),
    t: () => {
      style.colorScheme = (style.colorScheme ? style.colorScheme === "dark" : dark.matches) ? "light" : "dark";
      recolour();
    },
  };
  for (const [id, key] of Object.entries({first: "Home", back: "ArrowLeft", forward: "ArrowRight", last: "End", theme: "t"})) $(id).onclick = keys[key];
  onkeydown = event => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, [type=number]")) return;
    event.preventDefault();
    keys[event.key](event);
  };
  Object.assign($("slider"), {max: trace.length - 1, oninput: event => view.go(Number(event.target.value))});
  for (const {name} of trace.groups) $("group").add(new Option(name));
  $("group").onchange = event => view.go(trace.groups[event.target.selectedIndex].events[0]);
  $("fit").onchange = () => view.go(view.now);
  onresize = () => {
    view.memory.layOut();
    view.go(view.now);
  };
  for (const kind of trace.kinds) $("legend").appendChild(make("span", {className: "swatch"}, kind)).style.setProperty("--colour", `var(--${kind})`);
  dark.onchange = recolour;
  recolour();
  view.showNextFinding();
}

try {
  const trace = await Trace.load($("data").textContent);
  document.title = $("title").textContent = trace.title;
  const notes = [trace.fallback, trace.omitted && `${trace.omitted} To see the rest, trace again with --group, --item or --limit.`, !trace.length && "No event passed the filter."];
  $("omitted").textContent = notes.filter(Boolean).join("\n");
  $("omitted").hidden = !notes.some(Boolean);
  if (trace.length) listen(new View(trace));
  document.body.dataset.state = "ready";
} catch (error) {
  $("title").textContent = `This trace cannot be shown; the file may be cut off (${error.message})`;
  document.body.dataset.state = "failed";
}
