"""The native batch: many games, stepped together."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from hamelin import _files, _seeds, _specs, spaces
from hamelin._connection import Connection, Reply
from hamelin._frames import FrameReader, arrays
from hamelin._params import Changes, ParamCodec
from hamelin._role import Role
from hamelin._shared import SharedMemory, share
from hamelin._specs import PolicySpec
from hamelin.errors import RequestError
from hamelin.layers import unpack_for_layers
from hamelin.step import Array, Step

Actions = Mapping[str, ArrayLike] | ArrayLike


class Envs:
    """A batch of games on a server. Use it from one thread at a time.

    Args:
        game: "pipers", "chemotaxis" or "rescue", or a task's id, such as "pipers/solo-v1".
        num_envs: How many games.
        split: A task's "train", the default, or "test". Any seed gives an episode of that split.
        normalise: Give normalised scores in a rescue task's training split too. Each costs a game of idle.
        roles: The roles that you play; by default all.
        others: The policy spec that plays the rest, or a list from which each episode draws one.
        packed: Give observations, masks and actions a row for each active slot only.
        flat_actions: Give each slot one choice, and one mask, among all combinations of its action's parts.
        autoreset: "same_step", "next_step", "disabled", or "wait": an ended env sits out until it is reset.
        max_steps: Truncate episodes after this many steps.
        roster_factor: Multiplies the slots of roles whose agents come and go.
        episode_info: Add each env's "seed", "length" and "score" so far to every step's info.
        threads: The server's threads for this batch; by default every core.
        record: Keep each env's actions, for `save_replay`.
        url: A running server, as ws://host:7070; by default a private one is started.
        token: That server's token; by default $HAMELIN_TOKEN.
        timeout: Seconds to wait on the server; by default for ever.
        shared_memory: False keeps all arrays on the socket.
        **params: The game's parameters, as `hamelin list GAME` shows them. `view` takes one name, or a
            dict with one for each role. Lists make a grid, from which each episode draws by its seed.
    """

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        split: str | None = None,
        normalise: bool = False,
        roles: Sequence[str] | str | None = None,
        others: PolicySpec | Sequence[PolicySpec] = "greedy",
        packed: bool = False,
        flat_actions: bool = False,
        autoreset: str = "same_step",
        max_steps: int | None = None,
        roster_factor: int = 1,
        episode_info: bool = False,
        threads: int | None = None,
        record: bool = False,
        url: str | None = None,
        token: str | None = None,
        timeout: float | None = None,
        shared_memory: bool = True,
        **params: Any,
    ) -> None:
        self._connection = Connection(url, token, timeout)
        self._game = self._connection.games.get(game)
        self._param_codec = ParamCodec(self._game)
        try:
            specs = _specs.loaded(self._game, others)
            pool = specs if isinstance(specs, list) else [specs]
            made = self._connection.call(
                "make",
                game=game,
                split=split,
                normalise=normalise,
                params=self._param_codec.encode(params),
                num_envs=num_envs,
                roles=[roles] if isinstance(roles, str) else roles,
                others=list(map(str, specs)) if isinstance(specs, list) else str(specs),
                checkpoints={name: file for spec in pool for name, file in spec.files.items()},
                packed=packed,
                sparse=packed,
                episode_info=episode_info,
                autoreset=autoreset,
                max_steps=max_steps,
                roster_factor=roster_factor,
                threads=threads,
                record=record,
            )
            self._roles = {info["name"]: Role(info, flat_actions) for info in made["roles"]}
            self._shared = share(self._connection) if shared_memory else None
        except BaseException:
            self._connection.close()
            raise
        self._id: str = made["batch"]
        self._reader = FrameReader(list(self._roles.values()), self._shared)
        self._must_share_again = False
        self._action_views: dict[str, Array] = {}
        self._action_bytes = memoryview(b"")
        self._pending: dict[str, Any] | None = None
        self._last_frame = 0  # frames take turns, so the next step will probably use it again
        self._active: Mapping[str, Array] = {}
        self._stamps_sent: dict[str, object] = {}
        self._random = np.random.default_rng()
        self._read_setup(made)

        self.game, self.num_envs, self.packed = game, int(num_envs), packed
        self.flat_actions = flat_actions
        self.roles = list(self._roles)
        self.slots = {name: role.slots for name, role in self._roles.items()}
        self.open_roster: dict[str, bool] = {info["name"]: info["open_roster"] for info in made["roles"]}
        """Whether each role's agents come and go."""
        self.views: dict[str, str] = {info["name"]: info["view"] for info in made["roles"]}
        self.observation_space = {name: role.observation_space for name, role in self._roles.items()}
        self.action_space = {name: role.action_space for name, role in self._roles.items()}
        self.observation_fields = {name: role.fields for name, role in self._roles.items()}
        self.action_parts = {name: role.parts for name, role in self._roles.items()}
        self.refusals: list[str] = made["refusals"] or []
        """What each code in `step.info["refused"]` means."""

    def _read_setup(self, reply: Reply) -> None:
        self.params = self._param_codec.decode(reply["params"])
        """What env 0 draws its next episode from, defaults included."""
        self.task: str | None = reply.get("task")
        """The task's id, for as long as none of env 0's parameters is overridden."""
        self._state_fields: list[spaces.Field] = reply["state"]

    def reset(
        self,
        seed: _seeds.Seeds = None,
        *,
        mask: ArrayLike | None = None,
        params: Changes | None = None,
        streams: int | None = None,
    ) -> Step:
        """Starts new episodes, and drops a step that is still under way.

        Args:
            seed: An integer seeds the whole batch: env 0 plays that seed, and no two envs or seeds share
                episodes. A list has a seed or None for each env. Without a seed an env goes on with its
                stream of episodes.
            mask: Resets only the envs where it is true.
            params: Changes for the envs that are reset, as in `set_params`. They stay for later episodes.
            streams: Beside a list of seeds, the integer that seeds all later episodes.
        """
        seeds = None
        if isinstance(seed, Iterable) and not isinstance(seed, str):
            seeds = [_seeds.for_wire(each) for each in seed]
        elif streams is not None:
            raise RequestError("streams has no effect without a list of seeds")
        batch_seed = _seeds.for_wire(seed if seeds is None else streams)
        chosen = None if mask is None else np.asarray(mask)
        changes = self._param_codec.encode_changes(params)
        request = {"op": "reset", "seed": batch_seed, "seeds": seeds, "mask": chosen, **changes}
        step = self._restart(request)
        first = seeds[0] if seeds else batch_seed
        if first is not None:
            self._random = np.random.default_rng(first)
        return step

    def set_params(
        self, params: Changes | None = None, /, *, mask: ArrayLike | None = None, **named: Any
    ) -> None:
        """Changes parameters. Each env takes them up at its next episode, so none is cut short.

        Args:
            params: A dict, or a list with a dict or None for each env.
            mask: Changes only the envs where it is true.
            **named: Parameters by name. As in `make`, lists make a grid, and None is the default.
        """
        fields = self._param_codec.encode_changes(params)
        fields["params"] = fields.get("params", {}) | self._param_codec.encode(named)
        self._read_setup(self._call("set_params", mask=None if mask is None else np.asarray(mask), **fields))

    def params_of(self, env: int) -> dict[str, Any]:
        """What an env draws its next episode from, defaults included."""
        return self._param_codec.decode(self._call("describe", env=env)["params"])

    def playing(self, env: int = 0) -> dict[str, Any]:
        """The "seed" and "params" of an env's episode in progress and, with a pool, its "others"."""
        reply = self._call("describe", env=env)
        if "variant" not in reply:
            raise RequestError("the envs have not been reset yet")
        return {"seed": reply["seed"], **self._decode_variant(reply["variant"])}

    def _decode_variant(self, variant: Mapping[str, Any]) -> dict[str, Any]:
        return {**variant, "params": self._param_codec.decode(variant["params"])}

    def restore(self, snapshot: bytes) -> Step:
        """Returns to a snapshot, from this server or another, and observes it."""
        return self._restart({"op": "restore", "snapshot": snapshot})

    def _restart(self, request: dict[str, Any]) -> Step:
        if self._pending is not None:
            # The dropped step may have changed the rows, so no step may follow unless this request succeeds.
            self._action_views = {}
            if request.get("mask") is None:  # under a mask, the other envs must finish the step
                self._connection.cancel()
        self._connection.drain()
        self._begin(request)
        return self.recv()

    def step(self, actions: Actions) -> Step:
        """Takes an array of actions for each role, and runs until one of your slots has to act again.

        A role with no active slot may be left out. If you play one role, its array will do.
        """
        self.send(actions)
        return self.recv()

    def send(self, actions: Actions) -> None:
        """Starts a step and returns at once. Call `recv` for its result."""
        if self._pending is not None or not self._action_views:
            self._require_idle()
            raise RequestError("the envs have not been reset yet")
        if type(actions) is not dict and not isinstance(actions, Mapping):
            if len(self.roles) > 1:
                raise RequestError(f"actions must be a dict with the roles {', '.join(self.roles)}")
            actions = {self.roles[0]: actions}
        self._connection.drain()
        if self._must_share_again:
            self._share_again()
        if actions.keys() != self._roles.keys():
            self._check_roles(actions)
        for name, given in actions.items():
            view = self._action_views[name]
            view[...] = self._roles[name].for_wire(given, view.shape)
        self._begin({"op": "step"} if self._shared else {"op": "step", "actions": self._action_bytes})

    def _check_roles(self, actions: Mapping[str, ArrayLike]) -> None:
        if unknown := [name for name in actions if name not in self._roles]:
            raise RequestError(f"actions has the role {unknown[0]!r}; allowed: {', '.join(self.roles)}")
        for name in self._roles.keys() - actions.keys():
            if self._action_views[name].size if self.packed else self._active[name].any():
                raise RequestError(f"actions lacks the role {name}, which has active slots")

    def _share_again(self) -> None:
        self._use_memory(share(self._connection))
        self._lay_out_actions()
        self._must_share_again = False

    def _use_memory(self, shared: SharedMemory | None) -> None:
        self._shared = shared
        self._reader.set_memory(shared)

    def _begin(self, request: dict[str, Any]) -> None:
        if self._shared:
            request["frame"] = self._shared.free_frame()
        self._pending = request
        try:
            self._connection.send(request)
        except RequestError:
            self._pending = None
            raise

    def recv(self) -> Step:
        """Waits for the step that was sent. After a timeout or Ctrl-C it can be called again."""
        if self._pending is None:
            raise RequestError("no step is under way; call send first")
        # What needs no answer is done while the server works.
        frame = self._pending.get("frame", 0)
        draft = self._reader.draft(frame)
        if draft and self._shared:
            self._connection.encode_ahead({"op": "step", "frame": self._last_frame})
        try:
            reply = self._connection.receive(self._pending)
        except RequestError:
            self._pending = None
            raise
        if "frame_bytes" in reply and self._shared:
            # The agents have outgrown the shared memory, so this frame came on the socket.
            self._must_share_again = True
            self._use_memory(None)
        if "layout" in reply:
            self._reader.set_layout(reply["layout"])
            self._lay_out_actions()
        if "params" in reply:
            self._read_setup(reply)
        for episode in reply.get("episodes", ()):
            episode |= self._decode_variant(reply["variants"][episode.pop("variant")])
            if "task" in episode:
                episode.setdefault("normalised", None)
        step = self._reader.read(reply, frame, draft)
        if self.flat_actions:
            for role in self._roles.values():
                role.flatten_masks(step)
        if not self.packed:
            self._active = step.active
        self._last_frame, self._pending = frame, None
        return step

    def _lay_out_actions(self) -> None:
        shapes = {name: self._reader.rows[name] + role.wire_shape for name, role in self._roles.items()}
        size = sum(map(math.prod, shapes.values()))
        flat = self._shared.actions[:size] if self._shared else np.zeros(size)
        self._action_bytes = flat.view(np.uint8).data
        self._action_views = _split(flat, shapes)

    def _require_idle(self) -> None:
        if self._pending is not None:
            self._connection.require_open()
            raise RequestError("a step was sent or interrupted; call recv for its result, or reset")

    def _call(self, op: str, **fields: Any) -> Reply:
        self._require_idle()
        return self._connection.call(op, **fields)

    def sample_actions(self) -> dict[str, Array]:
        """Actions drawn evenly from the spaces. A seeded reset seeds them too."""
        shapes = self._action_shapes()
        return {name: self._roles[name].sample(self._random, shape) for name, shape in shapes.items()}

    def _action_shapes(self) -> dict[str, tuple[int, ...]]:
        if not self._action_views:
            raise RequestError("the envs have not been reset yet")
        return {name: view.shape for name, view in self._action_views.items()}

    def advise(self, policy: PolicySpec = "greedy") -> dict[str, Array]:
        """What a policy would do now in your roles; in the compact view, its nearest choices."""
        advice = _split(arrays(self._request_advice(_specs.as_text(policy)))[""], self._action_shapes())
        return {name: self._roles[name].from_wire(actions) for name, actions in advice.items()}

    def _request_advice(self, spec: str) -> Reply:
        """Sends checkpoints only if they are new, have changed, or have been forgotten by the server."""
        stamps = _specs.checkpoint_stamps(self._game, spec)
        if not stamps:
            return self._call("advise", policy=spec)
        if stamps == self._stamps_sent.get(spec):
            with suppress(RequestError):
                return self._call("advise", policy=spec)
        reply = self._call("advise", policy=spec, checkpoints=_specs.checkpoints(self._game, spec))
        self._stamps_sent[spec] = stamps
        return reply

    def snapshot(self) -> bytes:
        """Everything on which the batch's future depends."""
        return bytes(self._call("snapshot")["data"])

    def render(self, env: int = 0, size: int | None = None) -> Array:
        """One env as a uint8 picture of [height, width, 3], whose longer side is size."""
        return arrays(self._call("render", env=env, size=size))[""]

    def save_replay(self, path: str | Path, env: int = 0, *, current: bool = False, **picture: int) -> None:
        """Saves an env's last finished episode or, before there is one, the episode in progress.

        Args:
            path: Its extension picks a .gif, a .png, or else a replay that the viewer opens.
            env: Which env. The batch must have been made with `record=True`.
            current: Always save the episode in progress.
            **picture: `size`, `frames`, `fps` and `at`, as in `hamelin record`.
        """
        reply = self._call("replay", name=Path(path).suffix, env=env, current=current, **picture)
        _files.write(path, reply["data"])

    def state(self) -> Array:
        """Each whole game as a row of float32, for a central critic. The width never changes."""
        return arrays(self._call("state"))[""]

    @property
    def state_space(self) -> Box:
        return spaces.box(self._state_fields, "<f4")

    def unpack(self, role: str, obs: Any, kind: str | None = None, *, layers: bool = False) -> dict[str, Any]:
        """Views of the named fields of a role's observations, or only of those of one kind.

        The kinds are "vector", "entities", "grid" and "edges"; `observation_fields` gives each field's.
        `obs` is an array or a tensor. With `layers`, the fields come in the forms of `hamelin.layers`.
        """
        unpack = unpack_for_layers if layers else spaces.unpack
        return unpack(self._roles[role].fields, obs, kind)

    def atlas(self, env: int = 0) -> dict[str, Array]:
        """What every agent knows beforehand and no observation repeats, such as rescue's city."""
        atlas = self._call("atlas", env=env)["atlas"]
        return {name: np.array(value) for name, value in atlas.items()}

    @property
    def viewer_url(self) -> str:
        """A link at which to watch env 0 as you play it. It includes the server's token."""
        query = {"batch": self._id, "env": 0}
        if self._connection.token:
            query["token"] = self._connection.token
        return f"http{self._connection.url.removeprefix('ws')}/?{urlencode(query)}"

    def close(self) -> None:
        """Frees the envs. Arrays that you hold stay valid."""
        self._connection.close()
        # Nothing here may keep the shared memory mapped.
        self._shared, self._reader = None, FrameReader([], None)
        self._action_bytes = memoryview(b"")
        self._action_views = {name: np.empty_like(view) for name, view in self._action_views.items()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<hamelin.Envs {self.game} x{self.num_envs}, playing {', '.join(self.roles)}>"


make = Envs


def _split(flat: Array, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Array]:
    views = {}
    for name, shape in shapes.items():
        size = math.prod(shape)
        views[name] = flat[:size].reshape(shape)
        flat = flat[size:]
    return views
