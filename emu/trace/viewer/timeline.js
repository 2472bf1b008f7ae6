// One work-group's events: a row for each work-item, and a column for each phase.

class Timeline {
  static TOP = 18;

  constructor(view) {
    Object.assign(this, {view, trace: view.trace, board: new Board($("timeline"), this)});
  }

  // eventsOf returns the range of a work-item's events that are in a phase.
  eventsOf(item, phase) {
    return [phase, phase + 1].map(limit => countWhile(item.events, e => this.trace.phase(e) < limit));
  }

  // layOut gives each phase a width that suits its busiest work-item.
  layOut() {
    const {trace, board} = this, {group} = this.view;
    if (!group.phases) {
      const most = new Map();
      for (const item of group.items) {
        let steps = 0;
        item.events.forEach((e, i) => {
          steps = i > 0 && trace.phase(item.events[i - 1]) === trace.phase(e) ? steps + 1 : 1;
          most.set(trace.phase(e), Math.max(steps, most.get(trace.phase(e)) ?? 0));
        });
      }
      group.phases = [...most].map(([number, steps]) => ({number, steps})).sort((a, b) => a.number - b.number);
    }
    const fit = $("fit").checked, total = group.phases.reduce((sum, p) => sum + p.steps + 1, 0);
    this.margin = 14 + 6.2 * group.items.at(-1).name.length;
    const width = board.element.clientWidth - this.margin, height = board.element.clientHeight - Timeline.TOP;
    this.step = fit ? Math.min(width / total, 22) : Math.min(12, 1e7 / total);
    this.rowHeight = fit ? Math.min(height / group.items.length, 18) : 16;
    let x = this.margin;
    for (const phase of group.phases) {
      phase.x = x;
      x += (phase.steps + 1) * this.step;
    }
    board.resize(Math.floor(x), Math.floor(Timeline.TOP + group.items.length * this.rowHeight));
  }

  boxOf(e) {
    const {trace} = this, item = trace.item(e), {phases} = item.group;
    const phase = phases[countWhile(phases, p => p.number < trace.phase(e))];
    const steps = upTo(item.events, e) - 1 - this.eventsOf(item, phase.number)[0];
    return [phase.x + (steps + 0.5) * this.step, Timeline.TOP + item.row * this.rowHeight, this.step, this.rowHeight];
  }

  update() {
    this.layOut();
    this.board.reveal(...this.boxOf(this.view.now), this.margin, Timeline.TOP);
    this.board.paint();
  }

  paint(pen, width, height) {
    this.layOut();
    const {trace, board, step, rowHeight, margin} = this, {group, now, marked} = this.view, {TOP} = Timeline;
    const yOf = row => TOP + row * rowHeight - board.top, gap = size => size >= 5 ? 1 : 0;
    const phases = group.phases.filter(p => p.x + (p.steps + 1) * step > board.left + margin && p.x < board.left + width);
    const firstRow = Math.floor(board.top / rowHeight), endRow = Math.min(group.items.length, firstRow + Math.ceil(height / rowHeight) + 1);
    pen.fill("current", 0, yOf(trace.item(now).row), width, Math.max(rowHeight, 2));

    // Where events are smaller than two pixels, a sample of them is drawn.
    const every = size => Math.ceil(2 / size), stride = every(step);
    for (let row = firstRow; row < endRow; row += every(rowHeight)) {
      const item = group.items[row];
      let drawnTo = -1;
      for (const phase of phases) {
        if (phase.x + (phase.steps + 1) * step < drawnTo) continue;
        const [first, end] = this.eventsOf(item, phase.number), left = phase.x + step / 2 - board.left;
        for (let i = Math.max(0, Math.floor(-left / step)); first + i < end && left + i * step < width; i += stride) {
          const e = item.events[first + i];
          pen.fill(trace.kinds[trace.kind(e)], left + i * step, yOf(row), stride * step - gap(step), every(rowHeight) * rowHeight - gap(rowHeight), e <= now ? 1 : 0.3);
          drawnTo = board.left + left + (i + stride) * step;
        }
      }
    }
    for (const [colour, events] of [["finding", marked], ["ink", [now]]]) {
      for (const e of events.filter(e => trace.item(e).group === group)) {
        const [x, y, w, h] = this.boxOf(e), grow = colour === "ink" ? 1 : 3;
        pen.frame(colour, x - board.left - grow, y - board.top - grow, w + 2 * grow - gap(w), h + 2 * grow - gap(h));
      }
    }

    pen.fill("panel", 0, 0, width, TOP - 4);
    let labelled = -Infinity;
    for (const phase of phases) {
      const x = Math.max(phase.x - board.left, margin), isWide = (phase.steps + 1) * step > 60;
      if (x - labelled < 26) continue;
      labelled = x;
      pen.fill("rule", Math.round(phase.x - board.left), 0, 1, height);
      pen.text(phase.number === trace.phase(now) ? "ink" : "faint", (isWide ? "phase " : "") + phase.number, x + 4, 8, "left", 10);
    }
    pen.fill("panel", 0, 0, margin - 1, height);
    const apart = 2 ** Math.max(0, Math.ceil(Math.log2(12 / rowHeight)));
    for (let row = Math.ceil(firstRow / apart) * apart; row < endRow; row += apart) {
      if (yOf(row) >= TOP - 4) pen.text("faint", group.items[row].name, margin - 6, yOf(row) + rowHeight / 2, "right", 10);
    }
  }

  pick(x, y) {
    const {trace, board, view} = this, item = view.group.items[Math.floor((y + board.top - Timeline.TOP) / this.rowHeight)];
    if (!item || y < Timeline.TOP) return null;
    let i = upTo(item.events, view.group.events[countWhile(view.group.events, e => trace.phase(e) <= trace.phase(view.now)) - 1]) - 1;
    if (x >= this.margin) {
      const phase = view.group.phases[countWhile(view.group.phases, p => p.x <= x + board.left) - 1], [first, end] = this.eventsOf(item, phase.number);
      i = Math.min(first + Math.max(0, Math.floor((x + board.left - phase.x) / this.step - 0.5)), end - 1);
    }
    const e = item.events[Math.max(i, 0)];
    return {tip: `work-item ${item.name}: ${trace.describe(e)}`, click: () => view.go(e)};
  }
}
