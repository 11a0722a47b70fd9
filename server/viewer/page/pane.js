const LOG_LINES = 80;

/** One session of the server: its stage, its scores and its notes. */
class Pane {
  constructor(session, live, camera, onPick) {
    Object.assign(this, {session, live, samples: [], ended: false, looks: 0, received: null, log: []});
    [this.node, this.notes] = $("pane").content.cloneNode(true).children;
    for (const name of [this.part("name"), this.part("name", this.notes)]) name.textContent = name.title = session.policy;
    this.stage = new Stage(this.node.querySelector("canvas"), camera, onPick);
    this.part("saves").onclick = ({target}) => target.dataset.extension && this.save(target).catch(report);
  }

  part(name, within = this.node) {
    return within.querySelector(`.${name}`);
  }

  get first() {
    return this.samples[0].clock;
  }

  get last() {
    return this.samples.at(-1).clock;
  }

  /** The seed and the parameters, in words. */
  get terms() {
    const params = Object.entries(this.session.params).filter(([name]) => !LEARNERS_PARAMS.includes(name));
    return `seed ${this.seed} · ${params.map(param => param.join("=")).join(" ")}`;
  }

  /** Has the server play further or, for a live env, look again. */
  async advance() {
    const {seed, ended, finished, samples, params} = await ask("POST", `sessions/${this.session.id}/advance`);
    if (params) this.session.params = params;
    if (seed !== this.seed || samples[0].clock < this.last) Object.assign(this, {samples: [], log: []});
    const before = this.samples.at(-1);
    if (!this.live || samples[0].clock !== before?.clock) this.samples = this.samples.concat(samples);
    Object.assign(this, {seed, ended, looks: this.looks + 1});
    const result = `${finished ? "final" : "unfinished"}: ${short(samples.at(-1).score)} ${this.session.scoring.name}`;
    this.part("result").textContent = ended ? result : this.live ? "" : "still playing…";
  }

  /** Fetches the frame at a time, as the given agent knows it or else as it is. */
  async fetch(clock, knower) {
    const base = this.received;
    const query = new URLSearchParams({clock, base: base?.serial ?? 0, ...knower && {role: knower[0], slot: knower[1]}});
    const frame = await ask("GET", `sessions/${this.session.id}/frame?${query}`);
    frame.shapes = base?.shapes.slice(0, frame.count) ?? [];
    for (const shape of frame.changed) frame.shapes[shape.index] = shape;
    frame.knower = String(knower);
    return this.received = frame;
  }

  display(frame, stepTime) {
    const before = this.stage.frame;
    this.stage.show(frame, frame.clock === before?.clock + 1 ? stepTime : 0);
    this.part("status").textContent = this.part("status").title = this.stage.canvas.ariaLabel = frame.status;
    this.writeLog(frame, before);
    this.writeDetails();
  }

  pick(agent) {
    this.stage.pick(agent);
    this.writeDetails();
  }

  writeDetails() {
    const {frame, picked} = this.stage;
    const shape = frame?.shapes.find(shape => isAgent(shape, picked));
    const absent = picked && frame && !frame.agents[picked[0]]?.includes(picked[1]);
    this.part("details", this.notes).textContent = shape?.details ?? (absent ? "Not in the game at this time." : "");
  }

  /** Keeps the events of the frames that were seen, up to this one. */
  writeLog(frame, before) {
    const earlier = frame.knower === before?.knower ? this.log.filter(line => line.clock < frame.clock) : [];
    const now = frame.log.map(text => ({clock: frame.clock, node: element("li", {}, element("time", {}, frame.clock), text)}));
    this.log = now.concat(earlier.slice(0, Math.max(LOG_LINES - now.length, 0)));
    for (const line of this.log) line.node.classList.toggle("now", line.clock === frame.clock);
    this.part("log", this.notes).replaceChildren(...this.log.map(line => line.node));
  }

  async save(button) {
    const name = `${this.session.game}-${this.live ? "latest" : this.seed}.${button.dataset.extension}`;
    button.disabled = true;
    try {
      const response = await request("GET", `sessions/${this.session.id}/export?name=${encodeURIComponent(name)}`);
      const href = URL.createObjectURL(await response.blob());
      element("a", {href, download: name}).click();
      URL.revokeObjectURL(href);
    } finally {
      button.disabled = false;
    }
  }
}
