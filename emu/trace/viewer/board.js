// Making elements, and a canvas that scrolls over a picture of any size.

const $ = id => document.getElementById(id);

// make returns an element. Strings among its children are text, never markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// colours has the style sheet's, since a canvas cannot name them.
const colours = {};

function readColours(names) {
  const probe = document.body.appendChild(make("span"));
  for (const name of names) {
    probe.style.color = `var(--${name})`;
    colours[name] = getComputedStyle(probe).color;
  }
  probe.remove();
}

class Board {
  // The painter has paint(pen, width, height), and pick(x, y), which returns a tip and what a click does.
  constructor(element, painter) {
    this.canvas = make("canvas");
    this.extent = make("div", {}, this.canvas);
    Object.assign(this, {element, painter});
    element.classList.add("board");
    element.append(this.extent);
    element.onscroll = () => this.paint();
    new ResizeObserver(() => this.paint()).observe(element);
    const pick = event => painter.pick(event.offsetX, event.offsetY);
    this.canvas.onclick = event => pick(event)?.click();
    this.canvas.onmousemove = event => this.canvas.title = pick(event)?.tip ?? "";
  }

  get left() { return this.element.scrollLeft; }
  get top() { return this.element.scrollTop; }

  resize(width, height) { Object.assign(this.extent.style, {width: `${width}px`, height: `${height}px`}); }

  // reveal scrolls a box into the part that is clear of the labels at the left and top.
  reveal(x, y, width, height, left, top) {
    const {element} = this, toShow = (scroll, start, size, margin, room) =>
      start < scroll + margin || start + size > scroll + room ? start - (margin + room - size) / 2 : scroll;
    element.scrollTo(toShow(this.left, x, width, left, element.clientWidth), toShow(this.top, y, height, top, element.clientHeight));
  }

  paint() {
    const width = this.element.clientWidth, height = this.element.clientHeight, pen = this.canvas.getContext("2d");
    Object.assign(this.canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
    Object.assign(this.canvas.style, {width: `${width}px`, height: `${height}px`});
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = "middle";
    this.painter.paint(new Pen(pen), width, height);
  }
}

class Pen {
  static mono = getComputedStyle(document.documentElement).getPropertyValue("--mono");

  constructor(context) { this.context = context; }

  fill(colour, x, y, width, height, alpha = 1) {
    const [left, top, right, bottom] = [x, y, x + width, y + height].map(Math.round);
    Object.assign(this.context, {fillStyle: colours[colour], globalAlpha: alpha}).fillRect(left, top, right - left, bottom - top);
  }

  frame(colour, x, y, width, height) {
    Object.assign(this.context, {strokeStyle: colours[colour], globalAlpha: 1, lineWidth: 2}).strokeRect(x, y, width, height);
  }

  text(colour, text, x, y, textAlign, size, room) {
    Object.assign(this.context, {fillStyle: colours[colour], globalAlpha: 1, textAlign, font: `${size}px ${Pen.mono}`}).fillText(text, x, y, room);
  }
}
