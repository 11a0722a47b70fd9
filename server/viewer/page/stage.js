const isAgent = (shape, agent) => agent && shape.agent?.[0] === agent[0] && shape.agent[1] === agent[1];

/** A canvas that shows frames, and takes the pointer's zooming, panning and picking. */
class Stage {
  constructor(canvas, camera, onPick) {
    Object.assign(this, {canvas, camera, frame: null, picked: null, pointer: null, glide: 1});
    this.backdrop = new Backdrop();
    this.listen(onPick);
  }

  /** Shows a frame, whose discs take glideTime milliseconds to arrive. */
  show(frame, glideTime) {
    Object.assign(this, {frame, glideTime, shownAt: performance.now(), stale: true});
  }

  clear() {
    Object.assign(this, {frame: null, matrix: null, pointer: null});
    this.canvas.getContext("2d").reset();
    this.canvas.removeAttribute("aria-label");
    $("tooltip").hidden = true;
  }

  pick(agent) {
    Object.assign(this, {picked: agent, stale: true});
  }

  /** Draws what has changed since the last call. */
  paint() {
    const {canvas, frame} = this;
    if (!frame) return;
    fitCanvas(canvas);
    this.matrix = this.camera.matrix(frame, canvas);
    const view = [this.matrix, canvas.width, canvas.height, frame.background].join();
    if (!this.stale && this.glide === 1 && view === this.backdrop.view) return;
    this.stale = false;
    // Until there is something to pan, a finger scrolls the page.
    canvas.style.touchAction = this.camera.zoom > 1 ? "none" : "pan-y";
    this.glide = this.glideTime ? Math.min((performance.now() - this.shownAt) / this.glideTime, 1) : 1;

    const firstMoving = frame.shapes.findIndex(shape => shape.trail);
    const still = firstMoving < 0 ? frame.shapes.length : firstMoving;
    this.backdrop.update(frame, frame.shapes.slice(0, still), this.matrix, canvas, view);
    const pen = canvas.getContext("2d");
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(this.backdrop.canvas, 0, 0);
    inScene(pen, frame, this.matrix, pixel => {
      for (const shape of frame.shapes.slice(still)) drawShape(pen, shape, pixel, this.glide);
      const picked = frame.shapes.find(shape => isAgent(shape, this.picked));
      if (picked) this.outline(pen, picked, pixel);
    });
    this.hover();
  }

  /** Rings a shape in black and white, which shows on any background. */
  outline(pen, shape, pixel) {
    const unit = pixel * devicePixelRatio;
    for (const [stroke, width] of [[0x000000ff, 4], [0xffffffff, 2]]) {
      const {kind, points, trail, radius = 0} = shape;
      drawShape(pen, {kind, points, trail, radius: 2.3 * radius + 3 * unit, stroke, width: width * unit}, pixel, this.glide);
    }
  }

  toScene({offsetX, offsetY}) {
    const {x, y} = this.matrix.inverse().transformPoint({x: offsetX * devicePixelRatio, y: offsetY * devicePixelRatio});
    return [x, y];
  }

  /** The topmost shape with something to tell. Agents win over what is drawn on them. */
  shapeAt(event) {
    const [point, slack] = [this.toScene(event), 3 * devicePixelRatio / this.matrix.a];
    const found = this.frame.shapes.filter(shape => (shape.details || shape.agent) && touches(shape, point, slack, this.glide));
    return found.findLast(shape => shape.agent && shape.kind === DISC) ?? found.at(-1);
  }

  hover() {
    if (!this.pointer) return;
    const [shape, tooltip] = [this.shapeAt(this.pointer), $("tooltip")];
    this.canvas.classList.toggle("pointing", Boolean(shape?.agent));
    tooltip.textContent = shape?.details ?? "";
    tooltip.hidden = !shape?.details;
    tooltip.style.left = `${Math.min(this.pointer.clientX + 14, innerWidth - tooltip.offsetWidth - 4)}px`;
    tooltip.style.top = `${Math.min(this.pointer.clientY + 14, innerHeight - tooltip.offsetHeight - 4)}px`;
  }

  listen(onPick) {
    const {canvas, camera} = this;
    const on = (type, handle) => canvas.addEventListener(type, event => this.matrix && handle(event), {passive: false});
    let dragged = 0;
    on("pointerdown", event => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    });
    on("pointermove", event => {
      const {offsetX, offsetY, clientX, clientY} = event;
      if (event.buttons && this.pointer) {
        const [x, y] = [this.pointer.clientX - clientX, this.pointer.clientY - clientY];
        const unitsPerPixel = devicePixelRatio * camera.zoom / this.matrix.a;
        dragged += Math.hypot(x, y);
        camera.pan(x * unitsPerPixel / this.frame.width, y * unitsPerPixel / this.frame.height);
      }
      this.pointer = {offsetX, offsetY, clientX, clientY};
      this.hover();
    });
    on("pointerleave", () => {
      this.pointer = null;
      $("tooltip").hidden = true;
    });
    on("click", event => dragged < 5 && onPick(this.shapeAt(event)?.agent ?? null));
    on("wheel", event => {
      event.preventDefault();
      const [x, y] = this.toScene(event);
      camera.zoomBy(2 ** clamp(-event.deltaY / 300, -1, 1), x / this.frame.width, y / this.frame.height);
    });
  }
}
