const RETRY_MILLISECONDS = 1000;

/**
 * Keeps the address, the form and the player on the same game. The address changes
 * only once its game is on show, and each entry of the history holds the player's place.
 */
class Address {
  constructor(form, player, store) {
    // opening holds the values that are being opened, and the promise of their success.
    Object.assign(this, {form, player, store, opening: null});
  }

  get values() {
    const values = new URLSearchParams(location.search);
    values.delete("token");
    return values;
  }

  static link(values) {
    return `?${new URLSearchParams([...values, ...token ? [["token", token]] : []])}`;
  }

  /** Shows what the address names, after a load, Back or Forward. */
  async follow() {
    let {values} = this;
    notice.clear();
    this.setOpening(null);
    this.player.close();
    showSource(values);
    if (!isLive(values) && !isReplay(values)) {
      // A link with only a token, as a restarted server prints, goes on with the tab's last game.
      if (values.size > 0) this.form.fill(values);
      this.form.check(values);
      values = this.form.values();
      history.replaceState(history.state, "", Address.link(values));
    }
    await this.open(values, history.state ?? {});
  }

  /** Shows what the user has chosen, and reports whether it is on show. */
  async go(values) {
    if (String(values) === String(this.opening?.values)) return this.opening.success;
    notice.clear();
    if (String(values) !== String(this.values) || !this.player.isShowing) return this.open(values, {});
    this.setOpening(null);
    return true;
  }

  /** Opens the game again at the same place, if the server has lost it or has stopped answering. */
  recover() {
    if (!this.opening && this.player.failure?.temporary) this.open(this.values, this.player.place);
  }

  savePlace() {
    const {isShowing, place} = this.player;
    if (isShowing && JSON.stringify(place) !== JSON.stringify(history.state)) history.replaceState(place, "");
  }

  setOpening(opening) {
    this.opening = opening;
    document.body.setAttribute("aria-busy", Boolean(opening));
  }

  open(values, place) {
    const opening = {values};
    this.setOpening(opening);
    opening.success = this.keepTrying(opening, place).finally(() => this.opening === opening && this.setOpening(null));
    return opening.success;
  }

  /** Tries until the game opens, is refused for good, or is overtaken by another. */
  async keepTrying(opening, place) {
    while (this.opening === opening) {
      try {
        const panes = await Pane.openAll(await requestsFor(opening.values, this.form.games, this.store), place.clock);
        if (this.opening === opening) return this.arrive(opening.values, panes, place);
        panes.forEach(pane => pane.close());
      } catch (error) {
        if (this.opening !== opening) break;
        if (!error.temporary) return this.refuse(opening.values, error);
        notice.show(error, error.status === NOT_READY ? "Waiting for the client; the picture starts by itself." : "Trying again every second.");
        await sleep(RETRY_MILLISECONDS);
      }
    }
    return false;
  }

  arrive(values, panes, place) {
    if (notice.error?.temporary) notice.clear();
    if (String(values) !== String(this.values)) {
      this.savePlace();
      history.pushState(null, "", Address.link(values));
    }
    showSource(values);
    this.player.show(panes, place);
    return true;
  }

  refuse(values, error) {
    if (String(values) === String(this.values)) this.player.close();
    notice.show(error, this.player.isShowing ? "The picture and the address are still those of the game before." : "");
    return false;
  }
}
