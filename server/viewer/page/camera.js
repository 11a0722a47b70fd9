/** The part of the scene in view. Panes share one, so they zoom and pan together. */
class Camera {
  constructor() {
    this.fit();
  }

  fit() {
    this.look(1, 0.5, 0.5);
  }

  /** The middle of the view is given as shares of the scene's width and height. */
  look(zoom, x, y) {
    this.zoom = clamp(zoom, 1, 64);
    const edge = 0.5 / this.zoom;
    this.x = clamp(x, edge, 1 - edge);
    this.y = clamp(y, edge, 1 - edge);
  }

  /** Zooms while the given place stays where it is on the screen. */
  zoomBy(factor, x = this.x, y = this.y) {
    const shrink = this.zoom / clamp(this.zoom * factor, 1, 64);
    this.look(this.zoom / shrink, x + (this.x - x) * shrink, y + (this.y - y) * shrink);
  }

  /** Moves by shares of the view. */
  pan(x, y) {
    this.look(this.zoom, this.x + x / this.zoom, this.y + y / this.zoom);
  }

  /** The transform from a frame's units to a canvas's pixels. */
  matrix(frame, canvas) {
    const scale = this.zoom * Math.min(canvas.width / frame.width, canvas.height / frame.height);
    const left = canvas.width / 2 - this.x * frame.width * scale;
    const top = canvas.height / 2 - this.y * frame.height * scale;
    return new DOMMatrix([scale, 0, 0, scale, Math.round(left), Math.round(top)]);
  }
}
