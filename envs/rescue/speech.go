package rescue

import (
	"math"
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// message is a sentence on its way.
type message struct {
	belief.Heard
	Channel act.Channel
	At      city.Point
}

// gatherSpeech lists the cycle's sentences in the usual order of hearing: centres,
// platoons, civilians. Within each class the first speaker changes every cycle.
func (e *env) gatherSpeech() {
	e.spoken = e.spoken[:0]
	for i := range e.Centres {
		e.speak(e.first[CentreRole] + (i+int(e.cycle))%len(e.Centres))
	}
	turn := int(e.cycle) % max(len(e.speakers), 1)
	for _, part := range [...][]int16{e.speakers[turn:], e.speakers[:turn]} {
		for _, platoon := range part {
			if e.humans[platoon].HP > 0 {
				e.speak(int(platoon))
			}
		}
	}
	if e.cycle < belief.FirstCycle {
		return
	}
	civilians := e.humans[len(e.starts):]
	turn = int(e.cycle) % max(len(civilians), 1)
	for _, part := range [...][]human{civilians[turn:], civilians[:turn]} {
		for i := range part {
			const chanceOfCry = math.MaxUint64 / 10
			if h := &part[i]; h.HP > 0 && h.Buriedness+h.Damage > 0 && e.source.Uint64() < chanceOfCry {
				cry := belief.Heard{Sentence: radio.Sentence{Kind: radio.HelpMe, ID: radio.NoID}, Sender: city.HumanRef(h.Human), From: h.AgentID}
				e.spoken = append(e.spoken, message{cry, act.Say, h.At})
			}
		}
	}
}

// speak sends an agent's sentences, and lets its belief note what it did.
func (e *env) speak(agent int) {
	a := &e.agents[agent]
	var buffer [act.MaxSentences]act.Speech
	sent := buffer[:0]
	for i := range a.orders.Speech {
		speech := &a.orders.Speech[i]
		if speech.Channel == act.Silence {
			continue
		}
		sentence := radio.Sentence{Kind: speech.Kind, ID: a.orders.IDs[i]}
		if reason := e.checkSentence(sentence); reason == act.Accepted {
			heard := belief.Heard{Sentence: sentence, Subject: speech.Subject, Sender: e.body(agent), From: a.Self.AgentID}
			e.spoken, sent = append(e.spoken, message{heard, speech.Channel, a.At}), append(sent, *speech)
		} else if a.refusal == act.Accepted {
			a.refusal = reason
		}
	}
	var action act.Action
	if !a.Self.Centre {
		action = e.humans[agent].Action
	}
	a.NoteOrder(action, sent)
}

func (e *env) checkSentence(s radio.Sentence) act.Refusal {
	switch {
	case e.Silent:
		return act.MessagesOff
	case e.cycle < belief.FirstCycle:
		return act.TooEarly
	case s.Kind.Reserved():
		return act.ReservedSentence
	default:
		return unless(s.WellFormed(), act.MalformedSentence)
	}
}

// reaches reports whether a sentence is in an agent's range or channel.
func (m *message) reaches(listener *belief.Person, at city.Point) bool {
	if m.Channel == act.Say {
		return m.At.Within(at, city.VoiceRange) && m.From != listener.AgentID
	}
	return (m.From.Kind == listener.Kind || m.From.Centre && listener.Centre) && m.From != listener.AgentID
}

// messageQueue holds the cycle's sentences, sorted for their listeners.
type messageQueue struct {
	centres []message
	// others holds, for each kind of listener, those of the rest that may reach it.
	others [city.Civilian][]signal
	heard  []*message
}

// signal is a message with its squared range.
type signal struct {
	*message
	from  city.Point
	reach int64
}

func (e *env) sortSpeech() {
	queue := &e.queue
	queue.centres = e.spoken[:0]
	for kind := range queue.others {
		queue.others[kind] = queue.others[kind][:0]
	}
	for i := range e.spoken {
		switch m := &e.spoken[i]; {
		case m.From.Centre:
			queue.centres = e.spoken[:i+1]
		case m.Channel == act.Tell:
			queue.others[m.From.Kind] = append(queue.others[m.From.Kind], signal{m, m.At, math.MaxInt64})
		default:
			for kind := range queue.others {
				queue.others[kind] = append(queue.others[kind], signal{m, m.At, city.VoiceRange * city.VoiceRange})
			}
		}
	}
}

// listen returns the sentences that an agent hears. The others leave no trace. It
// must come before BeginCycle, since range counts from where the agent was.
func (e *env) listen(agent int) []*message {
	a, limit, queue := &e.agents[agent], e.HearingOf(e.ids[agent]), &e.queue
	ranked, audible, own := a.orders.HearFirst[0] != 0 || a.orders.HearFrom[0].Sort != city.Nothing, queue.heard[:0], 0
	for i := range queue.centres {
		if m := &queue.centres[i]; m.reaches(&a.Self, a.At) {
			audible = append(audible, m)
			if m.From.Kind == a.Self.Kind {
				copy(audible[own+1:], audible[own:])
				audible[own] = m
				own++
			}
		}
	}
	at, self, others := a.At, a.Self.AgentID, queue.others[a.Self.Kind]
	for i := range others {
		if s := &others[i]; at.SquaredDistance(s.from) <= s.reach && s.From != self {
			audible = append(audible, s.message)
			if !ranked && len(audible) >= limit {
				break
			}
		}
	}
	if ranked {
		slices.SortStableFunc(audible, func(m, n *message) int { return a.orders.rank(m) - a.orders.rank(n) })
	}
	queue.heard = audible
	return audible[:min(limit, len(audible))]
}

// rank is a message's place in the agent's priorities, which name kinds or senders.
func (o *orders) rank(m *message) int {
	for i := range act.MaxPriorities {
		if o.HearFirst[i] == act.Prefer(m.Kind) || o.HearFrom[i] == m.Sender {
			return i
		}
	}
	return act.MaxPriorities
}
