package belief

import (
	"slices"

	"hamelin/envs/rescue/act"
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
)

// Source is where news came from.
type Source uint8

// The sources.
const (
	OwnEyes Source = iota
	OwnKind
	Elsewhere
)

// News is a recent change in an agent's beliefs that it has not passed on.
type News struct {
	Topic Topic
	// Kind is the common sentence that states the change.
	Kind    radio.Kind
	Source  Source
	Subject city.Ref
	// Learned is when the agent came to know it, and Said when it was last sent.
	Learned, Said int16
	// Deadline is a victim's, if known.
	Deadline int16
	// Pressing marks a victim who is not known to outlive the game, a request from
	// someone who knows no other way, a road that was asked for, and a fire.
	Pressing bool
	// Waited counts the cycles for which it has been at the front of its queue.
	Waited uint8
}

// Detailed returns Kind, with the deadline of a victim who will die in the game.
func (n *News) Detailed() radio.Kind {
	if n.Deadline == 0 || !n.Pressing {
		return n.Kind
	}
	return n.Kind.WithDeadline(n.Deadline)
}

// Over reports whether the news is that a victim, fire or blockade is no more.
func (n *News) Over() bool {
	return n.Kind == radio.NobodyBuried || n.Kind == radio.NotBurning || n.Kind == radio.Passable
}

// CentreFront is the length of the front of each of a centre's queues. A platoon's
// fronts hold two pieces about victims, and one of each other topic.
const CentreFront = 3

// Each topic has a queue. News leaves it when it is sent, or after timeToLive cycles
// at the front.
var (
	queueLengths = [Topics]int{VictimNews: 24, FireNews: 6, Requests: 8, RoadNews: 4}
	timeToLive   = [Topics]uint8{VictimNews: 5, FireNews: 3, Requests: 4, RoadNews: 2}
)

// News returns the front of a topic's queue, oldest first. It is empty while the
// agent cannot speak.
func (b *Belief) News(topic Topic) []News {
	front := 1
	switch {
	case !b.CanSpeak():
		front = 0
	case b.Self.Centre:
		front = CentreFront
	case topic == VictimNews:
		front = 2
	}
	return b.news[topic][:min(front, len(b.news[topic]))]
}

// addNews queues news in place of any about the same subject. Only a centre queues
// what it has merely heard.
func (b *Belief) addNews(topic Topic, n News) {
	b.dropNews(topic, n.Subject)
	if n.Source != OwnEyes && !b.Self.Centre {
		return
	}
	queue := b.news[topic]
	if len(queue) == queueLengths[topic] {
		queue = slices.Delete(queue, 0, 1)
	}
	n.Topic, n.Learned = topic, b.Cycle
	if topic == VictimNews || topic == FireNews {
		n.Pressing = n.Deadline <= b.Cycles
	}
	b.news[topic] = append(queue, n)
}

func (b *Belief) dropNews(topic Topic, subject city.Ref) {
	for i := range b.news[topic] {
		if b.news[topic][i].Subject == subject {
			b.news[topic] = slices.Delete(b.news[topic], i, i+1)
			return
		}
	}
}

// Announcement is something that an agent said about its own work, and when.
type Announcement struct {
	Speech act.Speech
	Cycle  int16
}

// noteSpeech remembers the agent's own announcements and requests.
func (b *Belief) noteSpeech(sent []act.Speech) {
	for _, s := range sent {
		if s.Kind >= radio.RescuingAt && s.Kind <= radio.WillClear {
			b.Announced = Announcement{s, b.Cycle}
		} else if s.Kind == radio.Clear && s.Subject.Sort == city.OnRoad {
			if blockade := b.Blockades.Find(s.Subject.Index); blockade != nil {
				blockade.Reported = b.Cycle
			}
		}
	}
}

// ageNews moves the queues on by a cycle in which the agent sent some speech. A
// platoon keeps a victim that it has reported until its centre repeats it.
func (b *Belief) ageNews(sent []act.Speech) {
	for topic := range Topics {
		if len(b.news[topic]) == 0 {
			continue
		}
		for i := len(b.News(topic)) - 1; i >= 0; i-- {
			n := &b.news[topic][i]
			n.Waited++
			for _, s := range sent {
				if s.Subject == n.Subject && s.Channel == act.Tell && (s.Kind == n.Kind || s.Kind == n.Detailed()) {
					n.Said = b.Cycle
				}
			}
			if n.Waited >= timeToLive[topic] || n.Said > 0 && (b.Self.Centre || topic != VictimNews) {
				b.news[topic] = slices.Delete(b.news[topic], i, i+1)
			}
		}
	}
}
