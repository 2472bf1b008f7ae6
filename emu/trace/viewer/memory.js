// The buffers and local arrays that a work-group touches, as grids of the rows that it touches.

class Grid {
  static HEIGHT = 30;
  static MOST_ROWS = 6; // in view

  constructor(view, target, indices) {
    const {trace} = view, columns = target.columns ??= Grid.columnsFor(target, trace.width);
    Object.assign(this, {view, trace, target, indices, cells: trace.cells(target, view.group), board: new Board(make("div"), this)});
    const input = make("input", {type: "number", min: 1, max: 1 << 16, value: columns, onchange: () => {
      target.columns = clamp(Math.floor(input.value) || 1, 1, 1 << 16);
      this.layOut();
      view.go(view.now);
    }});
    const kind = `${target.local ? "local" : "global"}, ${target.length.toLocaleString("en")} elements`;
    const title = make("h3", {}, target.name, make("span", {}, kind), make("span", {className: "tools"}, make("label", {}, "columns ", input)));
    this.element = make("div", {className: "buffer"}, title, this.board.element);
  }

  static columnsFor({local, length}, width) {
    const side = Math.floor(Math.sqrt(length));
    if (local) return width && side > 1 && length === side * (side + 1) ? side + 1 : 16;
    return width > 1 && width <= 16 && length % width === 0 ? width : 16;
  }

  layOut() {
    const {columns, length} = this.target, {element} = this.board;
    this.rows = [...new Set(this.indices.map(i => Math.floor(i / columns)))].sort((a, b) => a - b);
    this.margin = 10 + 6.2 * String(length).length;
    this.cellWidth = clamp(Math.floor((element.clientWidth - this.margin - 14) / columns), 40, 80);
    const width = this.margin + columns * this.cellWidth;
    this.board.resize(width, this.rows.length * Grid.HEIGHT);
    element.style.height = `${Math.min(this.rows.length, Grid.MOST_ROWS) * Grid.HEIGHT + (width > element.clientWidth ? 16 : 0)}px`;
  }

  update() {
    const {trace, target} = this, {now} = this.view;
    if (trace.isAccess(now) && trace.target(now) === target) {
      const row = countWhile(this.rows, row => (row + 1) * target.columns <= trace.index(now));
      this.board.reveal(this.margin + trace.index(now) % target.columns * this.cellWidth, row * Grid.HEIGHT, this.cellWidth, Grid.HEIGHT, this.margin, 0);
      this.element.scrollIntoView({block: "nearest", container: "nearest"});
    }
    this.board.paint();
  }

  // stateOf returns a cell's value now, and the last read and write of it.
  stateOf(history) {
    const {trace} = this, done = upTo(history, this.view.now), state = {};
    for (let i = done - 1; i >= 0 && (state.read === undefined || state.written === undefined); i--) {
      state[trace.kind(history[i]) === LOAD ? "read" : "written"] ??= history[i];
    }
    if (done > 0 || trace.kind(history[0]) === LOAD) state.value = trace.value(history[Math.max(done - 1, 0)]);
    return state;
  }

  paint(pen, width, height) {
    const {board, cellWidth, margin, target} = this, {HEIGHT} = Grid;
    for (let row = Math.floor(board.top / HEIGHT); row < this.rows?.length && row * HEIGHT < board.top + height; row++) {
      const y = row * HEIGHT - board.top, first = this.rows[row] * target.columns;
      for (let column = Math.floor(board.left / cellWidth); column < target.columns && column * cellWidth < board.left + width; column++) {
        if (first + column < target.length) this.paintCell(pen, this.cells.get(first + column), margin + column * cellWidth - board.left, y);
      }
      pen.fill("panel", 0, y, margin - 1, HEIGHT);
      pen.text("faint", first, margin - 6, y + HEIGHT / 2, "right", 10);
    }
  }

  paintCell(pen, history, x, y) {
    const {trace, view} = this, width = this.cellWidth - 2, height = Grid.HEIGHT - 2;
    pen.fill("page", x + 1, y + 1, width, height);
    if (!history) return;
    const {read, written, value} = this.stateOf(history), label = e => "rwa"[trace.kind(e)] + trace.item(e).name.replace(/[() ]/g, "");
    const isRecent = e => trace.item(e).group === view.group && trace.phase(e) === trace.phase(view.now);
    let accesses = [read, written].filter(e => e !== undefined);
    if (!accesses.every(isRecent) && 5.2 * accesses.map(label).join(" ").length > width) accesses = [Math.max(...accesses)];
    accesses.forEach((e, i) => {
      const colour = trace.kinds[trace.kind(e)], part = width / accesses.length, left = x + 1 + i * part;
      pen.fill(colour, left, y + 1, part, height, isRecent(e) ? 0.3 : 0.09);
      pen.text(isRecent(e) ? "ink" : colour, label(e), left + part / 2, y + 8, "center", 8.5, part - 1);
    });
    if (value !== undefined) pen.text(accesses.length ? "ink" : "faint", Grid.shorten(value), x + 1 + width / 2, y + 21, "center", 10.5, width - 2);
    if (view.marked.some(e => trace.history(e) === history)) pen.frame("finding", x + 1, y + 1, width, height);
    else if (history === view.cell || history[upTo(history, view.now) - 1] === view.now) pen.frame("ink", x + 1, y + 1, width, height);
  }

  static shorten(text) {
    if (text.length <= 6) return text;
    return isFinite(text) ? String(Number(Number(text).toPrecision(3))).replace(/^(-?\d{7,}|-?0\.000\d+)$/, n => Number(n).toExponential(1)) : text.slice(0, 5) + "…";
  }

  pick(x, y) {
    const {board, target} = this, column = Math.floor((x + board.left - this.margin) / this.cellWidth);
    const index = this.rows[Math.floor((y + board.top) / Grid.HEIGHT)] * target.columns + column;
    const history = x >= this.margin && column < target.columns && this.cells.get(index);
    return history ? {tip: `${target.name}[${index}] ${this.stateOf(history).value ?? ""}`, click: () => this.view.select(history)} : null;
  }
}

class Memory {
  constructor(view) { this.view = view; }

  update() {
    const {view} = this, {trace, group} = view;
    if (this.group !== group) {
      const touched = new Map();
      for (const e of group.events) if (trace.isAccess(e)) entry(touched, trace.target(e), () => new Set()).add(trace.index(e));
      this.group = group;
      this.grids = [...touched].sort(([a], [b]) => b.local - a.local).map(([target, indices]) => new Grid(view, target, [...indices]));
      $("memory").replaceChildren(...this.grids.map(grid => grid.element));
      this.layOut();
    }
    for (const grid of this.grids) grid.update();
  }

  layOut() { for (const grid of this.grids) grid.layOut(); }
}
