package viewer

import (
	"context"
	"net/http"
	"slices"

	"hamelin/envs"
)

// maxEarlier bounds how far back the events of one frame go, on the game's clock.
const maxEarlier = 20

// frameRequest says which frame a page wants.
type frameRequest struct {
	clock int
	// base is the serial number of the frame that the page has.
	base int
	// picked is the agent whose events and decision are wanted. With knows, the
	// picture too is what that agent knows.
	picked envs.Viewpoint
	knows  bool
	// earlier asks for the events before the frame's time too.
	earlier bool
}

// event is a line of a scene's log.
type event struct {
	Clock int    `json:"clock"`
	Text  string `json:"text"`
}

func frameAt(s *session, r *http.Request) (any, error) {
	query := r.URL.Query()
	want := frameRequest{picked: envs.Viewpoint{OneAgent: query.Has("role")}, knows: query.Has("knows"), earlier: query.Has("earlier")}
	err := wholeNumbers(r, map[string]*int{"clock": &want.clock, "base": &want.base, "role": &want.picked.Role, "slot": &want.picked.Slot})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(r.Context(), requestTime, errSlow)
	defer cancel()
	return s.show(ctx, want)
}

func (s *session) show(ctx context.Context, want frameRequest) (f frame, err error) {
	earlier, err := s.earlierEvents(ctx, want)
	if err != nil {
		return f, err
	}
	if err := s.source.seek(ctx, want.clock); err != nil {
		return f, err
	}
	setup, env := s.source.current()
	present := s.isPresent(want.picked)
	var from envs.Viewpoint
	if present && want.knows {
		from = want.picked
	}
	picture := envs.Draw(env, from)
	f = s.frames.next(picture, want.base)
	f.sample, f.OneAgent = sampleOf(env), from.OneAgent
	for role := range setup.Spec.Roles {
		slots := append([]int32{}, env.Agents(role)...)
		slices.Sort(slots)
		f.Agents = append(f.Agents, slots)
	}
	if from == want.picked {
		f.Log = eventsAt(f.Clock, picture.Log)
	} else {
		f.Log = s.events(want.picked)
	}
	f.Log = append(f.Log, slices.DeleteFunc(earlier, func(e event) bool { return e.Clock == f.Clock })...)
	if want.picked.OneAgent && s.decisions != nil && present {
		f.Decision, err = s.decisions.at(ctx, f.Clock, want.picked)
	}
	return f, err
}

func (s *session) isPresent(agent envs.Viewpoint) bool {
	setup, env := s.source.current()
	return agent.Role < len(setup.Spec.Roles) &&
		slices.ContainsFunc(env.Agents(agent.Role), func(slot int32) bool { return int(slot) == agent.Slot })
}

// events returns the log of the current time. An agent that is not in the game has none.
func (s *session) events(from envs.Viewpoint) []event {
	if from.OneAgent && !s.isPresent(from) {
		return []event{}
	}
	_, env := s.source.current()
	return eventsAt(env.Outcome().Clock, envs.Draw(env, from).Log)
}

// earlierEvents returns those before the wanted time, the latest first.
func (s *session) earlierEvents(ctx context.Context, want frameRequest) (events []event, err error) {
	for clock := max(want.clock-maxEarlier, 0); want.earlier && clock < want.clock; clock++ {
		if err := s.source.seek(ctx, clock); err != nil {
			return nil, err
		}
		// A source that cannot reach a time stops at the nearest.
		if _, env := s.source.current(); env.Outcome().Clock == clock {
			events = append(s.events(want.picked), events...)
		}
	}
	return events, nil
}

func eventsAt(clock int, log []string) []event {
	events := make([]event, len(log))
	for i, text := range log {
		events[i] = event{clock, text}
	}
	return events
}
