/** With more changed shapes than this, drawing everything is quicker than patching. */
const MAX_PATCHES = 300;

/**
 * A picture of the shapes that do not glide. From frame to frame it is redrawn only
 * around those that look different, which keeps a city smooth without a graphics card.
 */
class Backdrop {
  constructor() {
    Object.assign(this, {canvas: element("canvas"), shapes: [], view: ""});
  }

  /** The view is any text that changes when the matrix, the size or the background does. */
  update(frame, shapes, matrix, {width, height}, view) {
    const changed = view === this.view ? differing(this.shapes, shapes) : null;
    Object.assign(this, {shapes, view});
    if (changed?.length === 0) return;
    if (!changed) Object.assign(this.canvas, {width, height});
    const patches = changed?.length <= MAX_PATCHES ? changed.map(shape => inPixels(boundsOf(shape), matrix)) : [[0, 0, width, height]];

    const pen = this.canvas.getContext("2d");
    pen.save();
    pen.beginPath();
    for (const [left, top, right, bottom] of patches) pen.rect(left, top, right - left, bottom - top);
    pen.clip();
    pen.clearRect(0, 0, width, height);
    inScene(pen, frame, matrix, pixel => {
      for (const color of ["white", cssColor(frame.background)]) {
        pen.fillStyle = color;
        pen.fillRect(0, 0, frame.width, frame.height);
      }
      for (const shape of shapes) {
        const box = inPixels(boundsOf(shape), matrix);
        if (patches.some(patch => overlap(patch, box))) drawShape(pen, shape, pixel);
      }
    });
    pen.restore();
  }
}

/** The shapes of either list that have no equal in the other. */
function differing(before, now) {
  const [gone, come] = [[before, now], [now, before]].map(([own, other]) => own.filter((shape, i) => shape !== other[i]));
  const signature = shape => shape.signature ??= [shape.kind, shape.points, shape.radius, shape.fill, shape.stroke, shape.width, shape.cells].join(" ");
  // Equal shapes are counted, since two translucent ones are darker than one.
  const tally = new Map();
  for (const [shapes, weight] of [[gone, -1], [come, 1]]) {
    for (const shape of shapes) tally.set(signature(shape), (tally.get(signature(shape)) ?? 0) + weight);
  }
  return [...gone, ...come].filter(shape => tally.get(signature(shape)) !== 0);
}

/** A shape's left, top, right and bottom. */
function boundsOf(shape) {
  const reach = (shape.radius ?? 0) + (shape.width ?? 0) / 2;
  return shape.bounds ??= shape.points.reduce(
    ([left, top, right, bottom], [x, y]) => [Math.min(left, x - reach), Math.min(top, y - reach), Math.max(right, x + reach), Math.max(bottom, y + reach)],
    [Infinity, Infinity, -Infinity, -Infinity]);
}

/** Whole pixels, with one to spare for soft edges and hairlines. */
const inPixels = ([left, top, right, bottom], {a: scale, e: x, f: y}) =>
  [Math.floor(left * scale + x) - 1, Math.floor(top * scale + y) - 1, Math.ceil(right * scale + x) + 1, Math.ceil(bottom * scale + y) + 1];

const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
