/** Steps of the game's clock a second. A live env is looked at this often. */
const SPEEDS = [0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000];
const LIVE_SPEED = 20;
/** The first speed is the fastest at which an episode lasts this long. */
const EPISODE_SECONDS = 45;

/** Keeps one or two panes at the same time on the game's clock. */
class Player {
  constructor() {
    // failure is the error that has left the panes blank.
    Object.assign(this, {camera: new Camera(), panes: [], failure: null, playing: false, position: 0, speed: 5, picked: null, knows: false});
  }

  /** Replaces the panes. Whatever the place leaves out starts afresh. */
  show(panes, {clock = 0, playing = true, picked = null, knows = false, speed = null, view = [1, 0.5, 0.5]}) {
    this.close();
    for (const pane of panes) pane.mount(this.camera, agent => this.pick(agent), error => this.fail(pane, error));
    Object.assign(this, {panes, live: panes[0].live, playing, knows, speed, speedChosen: speed !== null, wanted: "", lookedAt: 0});
    this.seek(clock);
    this.pick(picked);
    this.camera.look(...view);
    $("panes").replaceChildren(...panes.map(pane => pane.node));
    $("notes").replaceChildren(...panes.map(pane => pane.notes));
    this.suggestSpeed();
    if (!this.live) panes.forEach(pane => this.playAhead(pane));
  }

  close() {
    for (const pane of this.panes) pane.close();
    Object.assign(this, {panes: [], failure: null});
    for (const id of ["panes", "notes"]) $(id).replaceChildren();
    $("tooltip").hidden = true;
  }

  /** Whether a game is on show. */
  get isShowing() {
    return this.panes.length > 0 && !this.failure;
  }

  /** What show needs to go on from here. */
  get place() {
    const {clock, playing, picked, knows, camera: {zoom, x, y}} = this;
    return {clock, playing, picked, knows, speed: this.speedChosen ? this.speed : null, view: [zoom, x, y]};
  }

  /** Blanks the panes. A temporary error is left to whoever opens them again. */
  fail(pane, error) {
    if (!this.panes.includes(pane) || this.failure?.temporary) return;
    // A client's own server stops with the client. The run's last picture stays, and is named so.
    if (this.live && error.status === NO_ANSWER) {
      pane.ended = true;
      return;
    }
    this.failure = error;
    this.panes.forEach(pane => pane.blank());
    if (error.temporary) return;
    this.playing = false;
    notice.show(error);
  }

  /** Has the server play an episode to its end, while it is being watched. */
  async playAhead(pane) {
    try {
      while (!pane.ended && this.panes.includes(pane)) {
        await pane.advance();
        this.suggestSpeed();
      }
    } catch (error) {
      if (error.temporary) return this.fail(pane, error);
      pane.ended = true;
      if (this.panes.includes(pane)) notice.show(error);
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
    return this.panes.every(pane => pane.ended) && this.clock >= this.last;
  }

  toggle() {
    this.playing = !this.playing;
    this.lookAgain = this.live && this.playing;
    if (this.playing) this.seek(this.atEnd ? this.first : this.clock + 1);
  }

  seek(clock) {
    this.position = clamp(clock, this.first, this.last);
  }

  restart() {
    this.playing = true;
    this.seek(this.first);
  }

  /** Goes to a time that the user points at, and stays there. */
  scrub(clock) {
    if (this.live) return;
    this.playing = false;
    this.seek(clock);
  }

  step(count) {
    this.playing = false;
    this.lookAgain = this.live && count > 0;
    this.seek(this.clock + count);
  }

  pick(agent) {
    this.picked = agent;
    this.knows &&= Boolean(agent);
    for (const pane of this.panes) pane.stage.pick(agent);
  }

  /** Moves time on by some seconds, and draws. */
  animate(seconds) {
    if (this.panes.length === 0 || this.failure?.temporary) return;
    if (this.playing) {
      this.seek(this.position + seconds * this.speed);
      this.playing = !this.atEnd;
    }
    if (!this.loading) this.load();
    for (const pane of this.panes) pane.stage.paint();
  }

  /** One load runs at a time, so fast play skips frames. */
  async load() {
    const {panes} = this;
    this.loading = true;
    try {
      if (this.live) await this.look(panes[0]);
      if (panes === this.panes) await this.showFrames();
    } catch (error) {
      this.fail(panes[0], error);
    } finally {
      this.loading = false;
    }
  }

  /** Looks at a live env again, if that is due. */
  async look(pane) {
    const due = this.playing && performance.now() - this.lookedAt >= 1000 / this.speed;
    if (!due && !this.lookAgain) return;
    Object.assign(this, {lookAgain: false, lookedAt: performance.now()});
    await pane.advance();
  }

  /** Fetches what should be on show, unless it is. */
  async showFrames() {
    const {panes, clock, picked, knows} = this;
    const wanted = [clock, picked, knows, this.live && panes[0].updates].join();
    if (wanted === this.wanted) return;
    this.wanted = wanted;
    const frames = await Promise.all(panes.map(pane => pane.fetch(clock, picked, knows)));
    if (panes !== this.panes || this.failure?.temporary) return;
    if (this.failure) notice.clear(this.failure);
    this.failure = null;
    const stepTime = matchMedia("(prefers-reduced-motion)").matches ? 0 : this.playing ? 1000 / this.speed : 300;
    panes.forEach((pane, i) => pane.display(frames[i], stepTime));
  }
}
