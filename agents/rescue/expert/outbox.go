package expert

import (
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// kinds is a set of kinds of platoon.
type kinds uint8

const (
	brigades   kinds = 1 << city.FireBrigade
	police     kinds = 1 << city.PoliceForce
	ambulances kinds = 1 << city.AmbulanceTeam
	everyone         = brigades | police | ambulances
)

func (p *planner) ownKind() kinds { return 1 << p.Self.Kind }

// urgency orders the sentences that wait to be sent.
type urgency uint8

const (
	pressing urgency = iota
	ordinary
	// minor sentences are sent only while the radio is quiet.
	minor
)

const outboxSize = 192

const (
	// echoCycles is how long a sentence that has been sent is not sent again.
	echoCycles = 6
	// sentencesEach is the most that a platoon sends in a cycle, unless it is a liaison.
	sentencesEach = 2
)

// message is a sentence that waits to be sent, or has just been.
type message struct {
	act.Speech
	Audience kinds
	Urgency  urgency
	// Times is how often it is still to be sent, between the cycles From and Until.
	Times       uint8
	From, Until int16
}

// enqueue queues a sentence for some cycles, unless it is there already.
func (p *planner) enqueue(m message, cycles int) {
	if p.Silent || len(p.outbox) == outboxSize || p.findMessage(m.Speech) != nil {
		return
	}
	m.Times, m.Until = max(m.Times, 1), int16(max(p.now, belief.FirstCycle)+cycles)
	p.outbox = append(p.outbox, m)
}

func (p *planner) findMessage(speech act.Speech) *message {
	for i := range p.outbox {
		if p.outbox[i].Speech == speech {
			return &p.outbox[i]
		}
	}
	return nil
}

func (p *planner) isUnsent(kind radio.Kind, subject city.Ref) bool {
	m := p.findMessage(act.Speech{Channel: act.Tell, Kind: kind, Subject: subject})
	return m != nil && m.Times > 0
}

// withdraw stops a sentence from being sent.
func (p *planner) withdraw(speech act.Speech) {
	if m := p.findMessage(speech); m != nil {
		m.Times, m.Until = 0, int16(p.now+echoCycles)
	}
}

// announce tells the agent's own kind what it is doing, in place of what it had still to say of that.
func (p *planner) announce(kind radio.Kind, place city.Ref, level urgency) {
	const cycles = 10
	p.outbox = slices.DeleteFunc(p.outbox, func(m message) bool { return m.Kind >= radio.WeAreAt && m.Kind <= radio.LoadedHuman })
	p.enqueue(message{Speech: act.Speech{Channel: act.Tell, Kind: kind, Subject: place}, Audience: p.ownKind(), Urgency: level}, cycles)
}

// tidyOutbox drops what is out of date, and notes what has got through. It goes by what was
// really sent, since advice may not have been followed.
func (p *planner) tidyOutbox() {
	p.Overruled = p.LastSpeech() != p.Advised
	if len(p.outbox) == 0 {
		return
	}
	before := p.heardBeforeSelf()
	for _, speech := range p.LastSpeech() {
		m := p.findMessage(speech)
		if m == nil || m.Times == 0 || p.now <= belief.FirstCycle {
			continue
		}
		if speech.Channel == act.Say || p.Self.Centre || before < p.roomOnRadio(m.Audience) {
			m.Times, m.From, m.Urgency = m.Times-1, int16(p.now+repeatAfter), minor
		}
		if m.Times == 0 {
			m.Until = int16(p.now + echoCycles)
		}
		before++
	}
	p.outbox = slices.DeleteFunc(p.outbox, func(m message) bool { return m.Until < p.Cycle })
}

// heardBeforeSelf counts the sentences on the radio that came before the agent's own in the
// order of hearing. Its mates hear in the same order, so this says whether they heard it.
func (p *planner) heardBeforeSelf() (n int) {
	if p.Self.Centre {
		return 0
	}
	platoons := p.Platoons()
	place := func(id belief.AgentID) int {
		return (p.tables.turnOf[id.Kind][id.Slot] + platoons - (p.now-1)%platoons) % platoons
	}
	for i := range p.Heard {
		if from := p.Heard[i].From; from.Kind == p.Self.Kind && (from.Centre || place(from) < place(p.Self.AgentID)) {
			n++
		}
	}
	return n
}

// roomOnRadio is how many of a cycle's tells reach an audience, or those who pass them on to it.
func (p *planner) roomOnRadio(audience kinds) int {
	if audience&p.ownKind() == 0 && audience&^p.linked() == 0 {
		return p.CentreHearing[p.Self.Kind]
	}
	return p.Hearing
}

// speak fills the order's sentences, the most urgent and then the oldest first.
func (p *planner) speak() {
	room, least, sent := p.roomToSpeak(), ordinary, 0
	if p.Self.Centre || p.onLiaisonDuty() || p.radioIsQuiet() {
		least = minor
	}
	offer := func(m *message) {
		inEarshot := m.Channel == act.Tell || m.Audience&p.inSight != 0
		if m.Times > 0 && m.From <= p.Cycle && inEarshot && room[m.Channel] > 0 && sent < act.MaxSentences && !slices.Contains(p.order.Speech[:sent], m.Speech) {
			p.order.Speech[sent] = m.Speech
			room[m.Channel]--
			sent++
		}
	}
	if p.Overruled {
		// Whoever takes the advice may only be able to send the Belief's news.
		for i := range p.outbox {
			if m := &p.outbox[i]; p.isInNews(m) {
				offer(m)
			}
		}
	}
	for level := pressing; level <= least; level++ {
		for i := range p.outbox {
			if m := &p.outbox[i]; m.Urgency == level {
				offer(m)
			}
		}
	}
}

func (p *planner) isInNews(m *message) bool {
	for topic := range belief.Topics {
		if slices.ContainsFunc(p.News(topic), func(n belief.News) bool { return n.Subject == m.Subject }) {
			return true
		}
	}
	return m.Kind == radio.RescuingAt || m.Kind == radio.WillRescueAt
}

// roomToSpeak is how many sentences the agent may send on each channel.
func (p *planner) roomToSpeak() [act.Channels]int {
	switch {
	case p.Self.Centre:
		// A centre is heard first, so it leaves its platoons room to hear each other.
		return [act.Channels]int{act.Tell: max(p.Hearing-1, 1)}
	case p.liaisonsTurn() && p.IsLiaison:
		return [act.Channels]int{act.Tell: p.Hearing, act.Say: max(p.Hearing/2, 1)}
	case p.liaisonsTurn():
		return [act.Channels]int{}
	case p.onLiaisonDuty():
		return [act.Channels]int{act.Tell: sentencesEach}
	default:
		return [act.Channels]int{act.Tell: sentencesEach, act.Say: sentencesEach}
	}
}

func (p *planner) radioIsQuiet() bool {
	sentences := 0
	for i := range p.Heard {
		if p.Heard[i].From.Kind != city.Civilian {
			sentences++
		}
	}
	return sentences < p.Hearing
}
