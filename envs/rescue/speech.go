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

// splitSpeech parts the centres' sentences from the rest.
func (e *env) splitSpeech() (centres, rest []utterance) {
	n := 0
	for n < len(e.spoken) && e.spoken[n].From.Centre {
		n++
	}
	return e.spoken[:n], e.spoken[n:]
}

// listen returns the sentences that an agent hears. The others leave no trace. It
// must come before the agent wakes in its new place.
func (e *env) listen(agent int, centres, rest []utterance) []*utterance {
	a, limit := &e.agents[agent], e.hearing[agent]
	choosy, audible, own := a.orders.HearFirst[0] != 0, e.audible[:0], 0
	for i := range centres {
		if u := &centres[i]; u.reaches(&a.Self, a.At) {
			if audible = append(audible, u); u.From.Kind == a.Self.Kind {
				copy(audible[own+1:], audible[own:])
				audible[own] = u
				own++
			}
		}
	}
	for i := 0; i < len(rest) && (choosy || len(audible) < limit); i++ {
		if rest[i].reaches(&a.Self, a.At) {
			audible = append(audible, &rest[i])
		}
	}
	if choosy {
		slices.SortStableFunc(audible, func(u, v *utterance) int { return a.orders.rank(u.Kind) - a.orders.rank(v.Kind) })
	}
	e.audible = audible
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
