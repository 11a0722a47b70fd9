/** Steps of the game's clock a second. A live env is looked at this often. */
const SPEEDS = [0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000];
const LIVE_SPEED = 20;
/** The first speed is the fastest at which an episode lasts this long. */
const EPISODE_SECONDS = 45;

/** Keeps one or two panes at the same time on the game's clock. */
class Player {
  constructor(onFrame) {
    Object.assign(this, {onFrame, camera: new Camera(), panes: [], playing: false, position: 0, speed: 5, picked: null, knows: false});
  }

  /** Replaces the panes by those that the requests open. A failure leaves the old ones. */
  async open(requests) {
    const ticket = this.ticket = {};
    const live = Boolean(requests[0].batch);
    const panes = [];
    try {
      for (const opening of requests) {
        panes.push(new Pane(await ask("POST", "sessions", opening), live, this.camera, agent => this.pick(agent)));
        await panes.at(-1).advance();
      }
      const games = [...new Set(panes.map(pane => pane.session.game))];
      if (games.length > 1) throw new Error(`Replays of ${games.join(" and ")} cannot play side by side; open one at a time.`);
    } catch (error) {
      Player.close(panes);
      throw error;
    }
    if (ticket !== this.ticket) return Player.close(panes);
    Player.close(this.panes);
    Object.assign(this, {panes, live, playing: true, wanted: "", lookedAt: 0, speedChosen: false});
    this.position = this.first;
    this.pick(null);
    this.camera.fit();
    $("panes").replaceChildren(...panes.map(pane => pane.node));
    $("notes").replaceChildren(...panes.map(pane => pane.notes));
    this.suggestSpeed();
    if (!live) panes.forEach(pane => this.playAhead(pane));
  }

  static close(panes) {
    // The server drops old sessions by itself, so a failure here does no harm.
    for (const pane of panes) request("DELETE", `sessions/${pane.session.id}`).catch(() => {});
  }

  /** Has the server play an episode to its end, while it is being watched. */
  async playAhead(pane) {
    try {
      while (!pane.ended && this.panes.includes(pane)) {
        await pane.advance();
        this.suggestSpeed();
      }
    } catch (error) {
      pane.ended = true;
      pane.part("result").textContent = "stopped";
      if (this.panes.includes(pane)) report(error);
    }
  }

  suggestSpeed() {
    if (this.speedChosen) return;
    const shortest = Math.min(...this.panes.map(pane => pane.last - pane.first));
    this.speed = this.live ? LIVE_SPEED : clamp(SPEEDS.findLast(speed => speed * EPISODE_SECONDS <= shortest) ?? 0, 2, 100);
  }

  setSpeed(speed) {
    Object.assign(this, {speed, speedChosen: true});
  }

  get first() {
    return Math.min(...this.panes.map(pane => pane.first));
  }

  /** The latest time that every pane can show. */
  get last() {
    const running = this.panes.filter(pane => !pane.ended).map(pane => pane.last);
    return running.length > 0 ? Math.min(...running) : Math.max(...this.panes.map(pane => pane.last));
  }

  get clock() {
    return this.live ? this.last : Math.floor(this.position);
  }

  get atEnd() {
    return this.panes.every(pane => pane.ended) && this.position >= this.last;
  }

  toggle() {
    this.playing = !this.playing;
    if (this.playing) this.seek(this.atEnd ? this.first : this.clock + 1);
  }

  seek(clock) {
    this.position = clamp(clock, this.first, this.last);
  }

  step(count) {
    this.playing = false;
    this.lookAgain = this.live && count > 0;
    this.seek(this.clock + count);
  }

  pick(agent) {
    this.picked = agent;
    this.knows &&= Boolean(agent);
    for (const pane of this.panes) pane.pick(agent);
  }

  /** Moves time on by some seconds, and draws. */
  animate(seconds) {
    if (this.playing) {
      this.seek(this.position + seconds * this.speed);
      this.playing = !this.atEnd;
    }
    if (!this.loading) this.load();
    for (const pane of this.panes) pane.stage.paint();
  }

  /** Fetches what should be on show. One load runs at a time, so fast play skips frames. */
  async load() {
    const {panes} = this;
    this.loading = true;
    try {
      if (this.live && (this.lookAgain || this.playing && performance.now() - this.lookedAt >= 1000 / this.speed)) {
        Object.assign(this, {lookAgain: false, lookedAt: performance.now()});
        await panes[0].advance();
        if (panes !== this.panes) return;
      }
      const knower = this.knows ? this.picked : null;
      const wanted = [this.clock, knower, this.live && panes[0].seed, this.live && this.lookedAt].join();
      if (wanted === this.wanted) return;
      this.wanted = wanted;
      const frames = await Promise.all(panes.map(pane => pane.fetch(this.clock, knower)));
      if (panes !== this.panes) return;
      const stepTime = matchMedia("(prefers-reduced-motion)").matches ? 0 : this.playing ? 1000 / this.speed : 300;
      panes.forEach((pane, i) => pane.display(frames[i], stepTime));
      this.onFrame(frames);
    } catch (error) {
      if (panes !== this.panes) return;
      this.playing = false;
      report(error);
    } finally {
      this.loading = false;
    }
  }
}
