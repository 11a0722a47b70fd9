package mind

import (
	"slices"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// Topic is what a piece of news is about.
type Topic uint8

// The topics.
const (
	VictimNews Topic = iota
	FireNews
	// Requests ask the police to clear a road.
	Requests
	RoadNews
	Topics
	// OwnWork is not queued: it is the agent's last deed.
	OwnWork = Topics
)

// Source is where news came from.
type Source uint8

// The sources.
const (
	OwnEyes Source = iota
	OwnKind
	Elsewhere
)

// News is a change in an agent's beliefs that it could pass on.
type News struct {
	Topic   Topic
	Kind    radio.Kind
	Source  Source
	Subject city.Ref
	// Learned is when the agent came to know it, and Said when it was last sent.
	Learned, Said int16
	// Deadline is a victim's, if known.
	Deadline int16
	// Pressing marks a victim who is not known to outlive the game, a request from
	// someone who knows no other way, a road that was asked for, a fire, and work
	// that has begun.
	Pressing bool
	// Shown counts the cycles for which it has been on offer.
	Shown uint8
}

// Plain returns the tell that passes the news on in the common language.
func (n *News) Plain() Speech { return Speech{Tell, n.Kind, n.Subject} }

// Speech is Plain with a victim's Prognosis added.
func (n *News) Speech() Speech { return Speech{Tell, withPrognosis(n.Kind, n.Deadline), n.Subject} }

// Over reports whether the news is that a victim, fire or blockade is no more.
func (n *News) Over() bool {
	return n.Kind == radio.NobodyBuried || n.Kind == radio.NotBurning || n.Kind == radio.Passable
}

// The rows of an agent's offers. A platoon's are its own work, two about victims,
// and one of each other topic. A centre has CentreRows of each topic.
const (
	PlatoonRows = 6
	CentreRows  = 3
)

var queueLengths = [Topics]int{VictimNews: 24, FireNews: 6, Requests: 8, RoadNews: 4}

// patience is the cycles for which news stays on offer, so that what an agent
// will not say makes way for the rest.
var patience = [Topics]uint8{VictimNews: 5, FireNews: 3, Requests: 4, RoadNews: 2}

// post queues news in place of any about the same subject. A platoon passes on
// only what it saw itself; relaying is the centres' work.
func (m *Mind) post(topic Topic, n News) {
	m.retract(topic, n.Subject)
	if n.Source != OwnEyes && !m.Self.Centre {
		return
	}
	queue := m.news[topic]
	if len(queue) == queueLengths[topic] {
		queue = slices.Delete(queue, 0, 1)
	}
	if n.Topic, n.Learned = topic, m.Cycle; topic == VictimNews || topic == FireNews {
		n.Pressing = n.Deadline <= Cycles
	}
	m.news[topic] = append(queue, n)
}

func (m *Mind) retract(topic Topic, subject city.Ref) {
	for i := range m.news[topic] {
		if m.news[topic][i].Subject == subject {
			m.news[topic] = slices.Delete(m.news[topic], i, i+1)
			return
		}
	}
}

func (m *Mind) onAir() bool { return m.Cycle >= FirstCycle && !m.Silent }

// Offers returns the oldest news of a topic: what the agent could send now.
func (m *Mind) Offers(topic Topic) []News {
	rows := 1
	if m.Self.Centre {
		rows = CentreRows
	} else if topic == VictimNews {
		rows = 2
	}
	if !m.onAir() {
		rows = 0
	}
	return m.news[topic][:min(rows, len(m.news[topic]))]
}

// Reports fills a platoon's rows. A row with nothing to say has no Subject.
func (m *Mind) Reports(rows *[PlatoonRows]News) {
	clear(rows[:])
	if !m.onAir() {
		return
	}
	m.reportWork(&rows[0])
	copy(rows[1:], m.Offers(VictimNews))
	for topic := FireNews; topic < Topics; topic++ {
		if offers := m.Offers(topic); len(offers) > 0 {
			rows[2+topic] = offers[0]
		}
	}
}

// announcement is the last thing that the agent said about its own work.
type announcement struct {
	Speech Speech
	Cycle  int16
}

func (m *Mind) reportWork(n *News) {
	var kind radio.Kind
	here, subject := m.Self.Spot.Place, m.Last.Target
	switch command := m.Last.Command; {
	case command == Rescue && here.Sort == city.InBuilding:
		kind, subject = radio.RescuingAt, here
	case command == Clear && subject.Sort == city.OnRoad:
		kind = radio.Clearing
	case command == Extinguish && subject.Sort == city.InBuilding:
		kind = radio.Extinguishing
	case command == Move && m.Self.Kind == city.AmbulanceTeam && subject.Sort == city.InBuilding && m.Victims.Find(subject.Index) != nil:
		kind = radio.WillRescueAt
	case command == Move && m.Self.Kind == city.PoliceForce && subject.Sort == city.OnRoad && m.Blockades.Find(subject.Index) != nil:
		kind = radio.WillClear
	default:
		return
	}
	n.Topic, n.Kind, n.Subject, n.Learned, n.Pressing = OwnWork, kind, subject, m.Cycle, m.Last.Command != Move
	if m.announced.Speech == n.Plain() {
		n.Said = m.announced.Cycle
	}
}

// ageNews moves the queues on by a cycle in which the agent sent some speech. A
// platoon keeps offering a victim that it has reported until its centre repeats it.
func (m *Mind) ageNews(sent []Speech) {
	for _, s := range sent {
		if s.Kind >= radio.RescuingAt && s.Kind <= radio.WillClear {
			m.announced = announcement{s, m.Cycle}
		} else if s.Kind == radio.Clear && s.Subject.Sort == city.OnRoad {
			if lead := m.Blockades.Find(s.Subject.Index); lead != nil {
				lead.Aired = m.Cycle
			}
		}
	}
	for topic := range Topics {
		if len(m.news[topic]) == 0 {
			continue
		}
		for i := len(m.Offers(topic)) - 1; i >= 0; i-- {
			n := &m.news[topic][i]
			if n.Shown++; slices.Contains(sent, n.Speech()) || slices.Contains(sent, n.Plain()) {
				n.Said = m.Cycle
			}
			if n.Shown >= patience[topic] || n.Said > 0 && (m.Self.Centre || topic != VictimNews) {
				m.news[topic] = slices.Delete(m.news[topic], i, i+1)
			}
		}
	}
}
