"""What a reset or a step returns."""

from dataclasses import dataclass
from typing import Any, NamedTuple, NotRequired, TypedDict

from numpy.typing import NDArray

Array = NDArray[Any]


class Episode(TypedDict):
    """An episode that has ended."""

    env: int
    seed: int
    """Given to `reset` with `params`, it replays the episode."""
    params: dict[str, Any]
    """The parameters that it drew, defaults included."""
    others: NotRequired[str]
    """The policy spec that it drew, if `others` is a list."""
    score: float | None
    """None if it was cut because its agents outgrew the `slots` that you asked for."""
    finished: bool
    """True if the rules ended it, and False if it was truncated."""
    length: int
    """In the caller's steps."""
    clock: int
    """In the game's own ticks, turns or cycles."""
    progress: float
    bound: float
    """A score that no policy could have beaten."""
    returns: dict[str, float]
    """Each role's reward, summed over its slots."""
    reason: str
    """Why it was truncated, unless by the game's limit."""
    task: NotRequired[str]
    """The task's id, unless a parameter was overridden."""
    normalised: NotRequired[float | None]
    """Comes with `task`. None if there is a `reason`, or if it needs `normalise=True`."""


class Results(NamedTuple):
    """The slots of one role that were paid or whose agent left, by env and then by slot."""

    env: Array
    slot: Array
    reward: Array
    slot_done: Array


@dataclass(slots=True, eq=False)
class Step:
    """The arrays of one step, by role where they are dicts. All are yours to keep and to change."""

    obs: dict[str, Array]
    """[envs, slots, features], or [rows, features] when packed."""
    reward: dict[str, Array]
    """[envs, slots]."""
    active: dict[str, Array]
    """[envs, slots]: who acts on the next step."""
    slot_done: dict[str, Array]
    """[envs, slots]: the agent that held the slot has left."""
    action_mask: dict[str, Array]
    """Shaped like obs: each part's choices in turn, False where void."""
    terminated: Array
    truncated: Array
    episodes: list[Episode]
    """Those that ended on this step, by env."""
    final_obs: dict[str, Array]
    """[len(episodes), slots, features] under same-step autoreset; empty if none ended."""
    info: dict[str, Any]
    """"refused" holds codes by role, in games that give reasons; "reason" maps envs to Episode.reason."""
    env: dict[str, Array]
    """When packed, each row's env."""
    slot: dict[str, Array]
    """When packed, each row's slot."""
    ticks: Array | None = None
    """[envs]: the ticks that passed in this step, where agents choose how long to hold an action."""

    def results(self, role: str) -> Results:
        """What `reward` and `slot_done` hold. In a packed batch its cost follows the living agents."""
        reward, slot_done = self.reward[role], self.slot_done[role]
        env, slot = ((reward != 0) | slot_done).nonzero()
        return Results(env, slot, reward[env, slot], slot_done[env, slot])
