package rescue

import (
	"math"
	"slices"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/mind"
	"hamelin/envs/rescue/radio"
)

// utterance is a sentence on its way.
type utterance struct {
	mind.Heard
	Channel mind.Channel
	At      city.Point
}

// gatherSpeech lists the cycle's sentences in the usual order of hearing: centres,
// platoons, civilians. Within each class the first speaker changes every cycle.
func (e *env) gatherSpeech() {
	e.spoken = e.spoken[:0]
	for i := range e.centres {
		e.speak(e.first[CentreRole] + (i+int(e.cycle))%len(e.centres))
	}
	turn := int(e.cycle) % max(len(e.rota), 1)
	for _, part := range [...][]int16{e.rota[turn:], e.rota[:turn]} {
		for _, platoon := range part {
			if e.humans[platoon].HP > 0 {
				e.speak(int(platoon))
			}
		}
	}
	if e.cycle < mind.FirstCycle {
		return
	}
	civilians := e.humans[len(e.starts):]
	turn = int(e.cycle) % max(len(civilians), 1)
	for _, part := range [...][]human{civilians[turn:], civilians[:turn]} {
		for i := range part {
			const chanceOfCry = math.MaxUint64 / 10
			if h := &part[i]; h.HP > 0 && h.Buriedness+h.Damage > 0 && e.source.Uint64() < chanceOfCry {
				cry := mind.Heard{Sentence: radio.Sentence{Kind: radio.HelpMe, ID: radio.NoID}, Sender: city.HumanRef(h.Human), From: h.Badge}
				e.spoken = append(e.spoken, utterance{cry, mind.Say, h.At})
			}
		}
	}
}

// speak sends an agent's sentences, and lets its mind note what it did.
func (e *env) speak(agent int) {
	a := &e.agents[agent]
	var buffer [mind.MaxSentences]mind.Speech
	sent := buffer[:0]
	for i := range a.orders.Speech {
		speech := &a.orders.Speech[i]
		if speech.Channel == mind.Silence {
			continue
		}
		sentence := radio.Sentence{Kind: speech.Kind, ID: a.orders.IDs[i]}
		if reason := e.judgeSentence(sentence); reason == accepted {
			heard := mind.Heard{Sentence: sentence, Subject: speech.Subject, Sender: e.body(agent), From: a.Self.Badge}
			e.spoken, sent = append(e.spoken, utterance{heard, speech.Channel, a.At}), append(sent, *speech)
		} else if a.refusal == accepted {
			a.refusal = reason
		}
	}
	var deed mind.Deed
	if !a.Self.Centre {
		deed = e.humans[agent].Done
	}
	a.Did(deed, sent)
}

func (e *env) judgeSentence(s radio.Sentence) refusal {
	switch {
	case e.Silent:
		return messagesOff
	case e.cycle < mind.FirstCycle:
		return tooEarly
	case s.Kind.Reserved():
		return reservedSentence
	default:
		return unless(s.WellFormed(), malformedSentence)
	}
}

// reaches reports whether a sentence comes to an agent's ears.
func (u *utterance) reaches(listener *mind.Person, at city.Point) bool {
	if u.Channel == mind.Say {
		return u.At.Within(at, city.VoiceRange) && u.From != listener.Badge
	}
	return (u.From.Kind == listener.Kind || u.From.Centre && listener.Centre) && u.From != listener.Badge
}

// airwaves holds the cycle's sentences, sorted for their listeners.
type airwaves struct {
	centres []utterance
	// others holds, for each kind of listener, those of the rest that may reach it.
	others [city.Civilian][]signal
	heard  []*utterance
}

// signal is an utterance with its squared range.
type signal struct {
	*utterance
	from  city.Point
	reach int64
}

func (e *env) sortSpeech() {
	w := &e.airwaves
	w.centres = e.spoken[:0]
	for kind := range w.others {
		w.others[kind] = w.others[kind][:0]
	}
	for i := range e.spoken {
		switch u := &e.spoken[i]; {
		case u.From.Centre:
			w.centres = e.spoken[:i+1]
		case u.Channel == mind.Tell:
			w.others[u.From.Kind] = append(w.others[u.From.Kind], signal{u, u.At, math.MaxInt64})
		default:
			for kind := range w.others {
				w.others[kind] = append(w.others[kind], signal{u, u.At, city.VoiceRange * city.VoiceRange})
			}
		}
	}
}

// listen returns the sentences that an agent hears. The others leave no trace. It
// must come before the agent wakes in its new place.
func (e *env) listen(agent int) []*utterance {
	a, limit, w := &e.agents[agent], e.hearing[agent], &e.airwaves
	choosy, audible, own := a.orders.HearFirst[0] != 0, w.heard[:0], 0
	for i := range w.centres {
		if u := &w.centres[i]; u.reaches(&a.Self, a.At) {
			if audible = append(audible, u); u.From.Kind == a.Self.Kind {
				copy(audible[own+1:], audible[own:])
				audible[own] = u
				own++
			}
		}
	}
	at, self, others := a.At, a.Self.Badge, w.others[a.Self.Kind]
	for i := range others {
		if s := &others[i]; at.SquaredDistance(s.from) <= s.reach && s.From != self {
			if audible = append(audible, s.utterance); !choosy && len(audible) >= limit {
				break
			}
		}
	}
	if choosy {
		slices.SortStableFunc(audible, func(u, v *utterance) int { return a.orders.rank(u.Kind) - a.orders.rank(v.Kind) })
	}
	w.heard = audible
	return audible[:min(limit, len(audible))]
}

// rank is a kind's place in the agent's priorities.
func (o *orders) rank(kind radio.Kind) int {
	for i, priority := range o.HearFirst {
		if priority == 0 || priority == mind.Prefer(kind) {
			return i
		}
	}
	return len(o.HearFirst)
}
