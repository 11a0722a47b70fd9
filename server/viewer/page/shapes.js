// Draws the shapes of Go's scene package, and finds the one under the pointer.

const [DISC, LINE, POLYGON, GRID] = [0, 1, 2, 3];

const cssColor = color => "#" + color.toString(16).padStart(8, "0");

/** Lets draw use a frame's units and keeps it inside the frame. It is given a pixel's size. */
function inScene(pen, frame, matrix, draw) {
  pen.save();
  pen.beginPath();
  // A clip of whole pixels is much cheaper than one with soft edges.
  pen.rect(matrix.e, matrix.f, Math.round(frame.width * matrix.a), Math.round(frame.height * matrix.a));
  pen.clip();
  pen.setTransform(matrix);
  pen.lineCap = pen.lineJoin = "round";
  draw(1 / matrix.a);
  pen.restore();
}

/** Draws a shape. A pixel is given in scene units, and glide runs from 0 to 1. */
function drawShape(pen, shape, pixel, glide = 1) {
  if (shape.points.length === 0) return;
  if (shape.kind === GRID) return drawGrid(pen, shape);
  const points = pointsOf(shape, glide);
  pen.beginPath();
  if (shape.kind === DISC) {
    pen.arc(...points[0], shape.radius ?? 0, 0, 2 * Math.PI);
  } else {
    for (const [x, y] of points) pen.lineTo(x, y);
    if (shape.kind === POLYGON) pen.closePath();
  }
  if (shape.fill && shape.kind !== LINE) {
    pen.fillStyle = shape.fillStyle ??= cssColor(shape.fill);
    pen.fill();
  }
  if (shape.stroke) {
    pen.strokeStyle = shape.strokeStyle ??= cssColor(shape.stroke);
    pen.lineWidth = Math.max(shape.width ?? 0, pixel);
    pen.stroke();
  }
}

function drawGrid(pen, shape) {
  if (!shape.image) {
    const text = atob(shape.cells);
    const cells = new ImageData(new Uint8ClampedArray(text.length).map((_, i) => text.charCodeAt(i)), shape.columns);
    shape.image = new OffscreenCanvas(cells.width, cells.height);
    shape.image.getContext("2d").putImageData(cells, 0, 0);
  }
  const [[left, top], [right, bottom]] = shape.points;
  pen.imageSmoothingEnabled = false;
  pen.drawImage(shape.image, left, top, right - left, bottom - top);
}

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const between = (a, b, share) => [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share];

/** A shape's points, part of the way along its trail. */
function pointsOf({points, trail}, glide) {
  if (!trail || glide >= 1) return points;
  const [x, y] = along([...trail, points[0]], glide);
  return points.map(point => [point[0] + x - points[0][0], point[1] + y - points[0][1]]);
}

function along(way, share) {
  const legs = way.slice(1).map((to, i) => distance(way[i], to));
  let left = share * legs.reduce((sum, leg) => sum + leg);
  for (const [i, leg] of legs.entries()) {
    if (left < leg) return between(way[i], way[i + 1], left / leg);
    left -= leg;
  }
  return way.at(-1);
}

/** Reports whether a point is on a shape, or within slack of a disc or a line. */
function touches(shape, point, slack, glide) {
  const [kind, points] = [shape.kind, pointsOf(shape, glide)];
  if (points.length === 0) return false;
  if (kind === DISC) return distance(points[0], point) <= (shape.radius ?? 0) + slack;
  if (kind === LINE) return points.slice(1).some((to, i) => distanceToLeg(point, points[i], to) <= (shape.width ?? 0) / 2 + slack);
  const [x, y] = point;
  if (kind === GRID) return x >= points[0][0] && x < points[1][0] && y >= points[0][1] && y < points[1][1];
  const crossings = points.filter(([ax, ay], i) => {
    const [bx, by] = points.at(i - 1);
    return (ay > y) !== (by > y) && x < ax + (bx - ax) * (y - ay) / (by - ay);
  });
  return crossings.length % 2 === 1;
}

function distanceToLeg(point, from, to) {
  const along = (point[0] - from[0]) * (to[0] - from[0]) + (point[1] - from[1]) * (to[1] - from[1]);
  return distance(point, between(from, to, clamp(along / distance(from, to) ** 2 || 0, 0, 1)));
}

/** A legend's entry, drawn on the game's own background. */
function legendItem({label, kind, fill, stroke}, background) {
  const canvas = element("canvas", {width: 36, height: 36});
  const pen = canvas.getContext("2d");
  pen.fillStyle = cssColor(background);
  pen.fillRect(0, 0, 36, 36);
  const points = {[DISC]: [[18, 18]], [LINE]: [[5, 27], [31, 9]]}[kind] ?? [[6, 6], [30, 6], [30, 30], [6, 30]];
  drawShape(pen, {kind: Math.min(kind, POLYGON), points, radius: 11, width: kind === LINE ? 5 : 3, fill, stroke}, 1);
  return element("li", {}, canvas, label);
}
