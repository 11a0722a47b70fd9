/** Draws each pane's score or progress over time. Pressing on it seeks. */
class Chart {
  // In CSS pixels. The sides match the travel of the slider below.
  static margin = {left: 52, right: 8, top: 8, bottom: 8};

  constructor(canvas, onSeek) {
    this.canvas = canvas;
    canvas.onpointerdown = canvas.onpointermove = event => {
      if (!event.buttons || !this.plot) return;
      canvas.setPointerCapture(event.pointerId);
      const {left, right} = Chart.margin;
      const {first, last} = this.plot;
      onSeek(first + Math.round((event.offsetX - left) / (canvas.clientWidth - left - right) * (last - first)));
    };
  }

  paint(panes, measure, first, last, clock) {
    const {canvas} = this;
    const content = [measure.unit, first, last, ...panes.flatMap(pane => [pane.session.id, pane.updates])].join();
    if (fitCanvas(canvas) || content !== this.plot?.content) {
      this.plot = {content, first, last, ...this.trace(panes, measure, first, last)};
    } else if (clock === this.clock) {
      return;
    }
    this.clock = clock;
    const pen = canvas.getContext("2d");
    pen.reset();
    pen.drawImage(this.plot.picture, 0, 0);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = this.plot.cursorColor;
    pen.fillRect(this.plot.xOf(clock) - 0.5, 0, 1, canvas.clientHeight);
  }

  trace(panes, measure, first, last) {
    const {width, height, clientWidth, clientHeight} = this.canvas;
    const {left, right, top, bottom} = Chart.margin;
    let [low, high] = [Infinity, -Infinity];
    for (const sample of panes.flatMap(pane => pane.samples)) {
      [low, high] = [Math.min(low, measure.of(sample)), Math.max(high, measure.of(sample))];
    }
    const xOf = clock => left + (clock - first) / (last - first || 1) * (clientWidth - left - right);
    const yOf = value => clientHeight - bottom - (value - low) / (high - low || 1) * (clientHeight - top - bottom);

    const picture = new OffscreenCanvas(width, height);
    const pen = picture.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {font: "11px system-ui, sans-serif", textAlign: "right", textBaseline: "middle", lineWidth: 2});
    for (const value of new Set([low, (low + high) / 2, high])) {
      pen.fillStyle = themeColor("edge");
      pen.fillRect(left, Math.round(yOf(value)), clientWidth - left - right, 1);
      pen.fillStyle = themeColor("faint");
      pen.fillText(short(value), left - 8, yOf(value));
    }
    for (const [i, {samples}] of panes.entries()) {
      pen.strokeStyle = pen.fillStyle = themeColor(i === 0 ? "first" : "second");
      pen.setLineDash(i === 0 ? [] : [6, 3]);
      pen.beginPath();
      let y = yOf(measure.of(samples[0]));
      for (const sample of samples) {
        pen.lineTo(xOf(sample.clock), y);
        pen.lineTo(xOf(sample.clock), y = yOf(measure.of(sample)));
      }
      pen.stroke();
      pen.fillRect(xOf(samples.at(-1).clock) - 3, y - 3, 6, 6);
    }
    return {picture, xOf, cursorColor: themeColor("text")};
  }
}
