const LOG_LINES = 80;

/** One session of the server: its stage, its scores and its notes. */
class Pane {
  /** Opens a pane for each request, and has each played up to a time. */
  static async openAll(requests, clock = 0) {
    const panes = [];
    try {
      for (const request of requests) {
        const pane = new Pane(await ask("POST", "sessions", request), request);
        panes.push(pane);
        do await pane.advance(); while (!pane.live && !pane.ended && pane.last < clock);
      }
      const games = [...new Set(panes.map(pane => pane.session.game))];
      if (games.length > 1) throw new Error(`Replays of ${games.join(" and ")} cannot play side by side; open one at a time.`);
    } catch (error) {
      panes.forEach(pane => pane.close());
      throw error;
    }
    if (panes[0].name === panes[1]?.name) panes.forEach((pane, i) => pane.name += i === 0 ? " (left)" : " (right)");
    return panes;
  }

  constructor(session, request) {
    // ended says that no more samples will come, and updates counts the times that some came.
    Object.assign(this, {session, live: Boolean(request.batch), samples: [], ended: false, updates: 0, received: null, log: []});
    this.name = request.name ?? session.policy;
    this.author = request.name && session.policy ? `played by ${session.policy}` : "";
    [this.node, this.notes] = $("pane").content.cloneNode(true).children;
    this.decision = new DecisionPanel(this.part("decision"));
    for (const button of this.part("saves").children) button.onclick = attempt(() => this.save(button));
  }

  /** Readies the pane to be shown. onLost is told if the server turns out not to hold the session. */
  mount(camera, onPick, onLost) {
    this.onLost = onLost;
    this.stage = new Stage(this.node.querySelector("canvas"), camera, onPick);
    for (const within of [this.node, this.notes]) within.querySelector(".name").textContent = this.name;
    this.part("author").textContent = this.author;
  }

  close() {
    closeSession(this.session.id);
  }

  part(name) {
    return this.node.querySelector(`.${name}`) ?? this.notes.querySelector(`.${name}`);
  }

  get first() {
    return this.samples[0].clock;
  }

  get last() {
    return this.samples.at(-1).clock;
  }

  /** Whether the episode stops before the game is over, as a replay may. It then has no score. */
  get cutShort() {
    return this.ended && !this.samples.at(-1).over;
  }

  /** The seed and the parameters, in words. */
  get terms() {
    const params = Object.entries(this.session.params).map(param => param.join("=")).join(" ");
    return [this.session.task, `seed ${this.seed}`, params].filter(Boolean).join(" · ");
  }

  /** Has the server play further or, for a live env, look again. */
  async advance() {
    const {seed, ended, samples, params} = await ask("POST", `sessions/${this.session.id}/advance`);
    if (params) this.session.params = params;
    if (seed !== this.seed || samples[0].clock < this.last) Object.assign(this, {samples: [], log: []});
    if (!this.live || samples[0].clock !== this.samples.at(-1)?.clock) this.samples = this.samples.concat(samples);
    Object.assign(this, {seed, ended, updates: this.updates + 1});
  }

  /** Fetches the frame at a time, with the picked agent's events and decision, and if it knows then as it does. */
  async fetch(clock, picked, knows) {
    const base = this.received;
    const query = new URLSearchParams({clock, base: base?.serial ?? 0, ...picked && {role: picked[0], slot: picked[1]}, ...knows && {knows}});
    // The events gathered so far were chosen for another agent.
    const earlier = !this.live && String(picked) !== String(base?.picked);
    if (earlier) query.set("earlier", true);
    const frame = await ask("GET", `sessions/${this.session.id}/frame?${query}`);
    frame.shapes = base?.shapes.slice(0, frame.count) ?? [];
    for (const shape of frame.changed) frame.shapes[shape.index] = shape;
    this.received = Object.assign(frame, {picked, knows, seed: this.seed});
    return frame;
  }

  display(frame, stepTime) {
    const {picked, knows, clock, status} = frame;
    const before = this.stage.frame;
    this.stage.show(frame, clock === before?.clock + 1 ? stepTime : 0);
    const agent = picked && `${this.session.roles[picked[0]]} ${picked[1]}`;
    const absent = picked && !frame.agents[picked[0]]?.includes(picked[1]);
    this.part("status").textContent = absent && knows ? `${agent} is not in the game, so this is the truth; ${status}` : status;
    this.stage.canvas.setAttribute("aria-label", status);
    this.part("standing").textContent = describeStanding(this.session, frame);
    this.part("details").textContent = absent ? "Not in the game at this time." : frame.shapes.find(shape => isAgent(shape, picked))?.details ?? "";
    this.part("heading").textContent = picked ? `What ${agent} sent and heard` : "Events";
    this.decision.show(frame.decision);
    this.writeLog(frame, before);
  }

  /** Shows nothing, since the last picture is not of the time that the page states. */
  blank() {
    this.stage.clear();
    this.decision.show(null);
    this.log = [];
    for (const name of ["status", "standing", "details", "log"]) this.part(name).replaceChildren();
  }

  /** Keeps the events of the frames that were seen, up to this one. */
  writeLog(frame, before) {
    const earlier = String(frame.picked) === String(before?.picked) ? this.log.filter(line => line.clock < frame.clock) : [];
    const now = frame.log.map(({clock, text}) => ({clock, node: element("li", {}, element("time", {}, clock), text)}));
    this.log = now.concat(earlier).filter((line, i) => i < LOG_LINES || line.clock === frame.clock);
    for (const line of this.log) line.node.classList.toggle("now", line.clock === frame.clock);
    this.part("log").replaceChildren(...this.log.map(line => line.node));
  }

  /** Saves the episode on show. */
  async save(button) {
    const seed = this.stage.frame?.seed ?? this.seed;
    const stem = `${this.session.game}-${this.name.replaceAll(/\.replay|\.safetensors/g, "")}-seed-${seed}`;
    const name = `${stem.replaceAll(/[^\p{L}\p{N}]+/gu, "-")}.${button.dataset.extension}`;
    button.disabled = true;
    try {
      while (!this.live && !this.ended && this.node.isConnected) await sleep(50);
      const href = URL.createObjectURL(await download(`sessions/${this.session.id}/export?${new URLSearchParams({name, seed})}`));
      element("a", {href, download: name}).click();
      URL.revokeObjectURL(href);
    } catch (error) {
      if (!error.temporary) throw error;
      this.onLost(error);
      throw new Error(`${name} was not saved, since the server had lost the game. Try again once the picture is back.`);
    } finally {
      button.disabled = false;
    }
  }
}
