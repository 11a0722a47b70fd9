package compact

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// OwnWork is the topic of a platoon's report on its last action. Such a report is
// Pressing once the work has begun.
const OwnWork = belief.Topics

// ReportRows is the length of a platoon's Reports.
const ReportRows = 6

// Tell returns the sentence that passes news on, with a victim's deadline if known.
func Tell(n *belief.News) act.Speech {
	return act.Speech{Channel: act.Tell, Kind: n.Detailed(), Subject: n.Subject}
}

// Reports lists what a platoon could say: its own work, two pieces about victims,
// and one of each other topic. A row with nothing to say has no Subject.
func Reports(b *belief.Belief, rows *[ReportRows]belief.News) {
	clear(rows[:])
	if !b.CanSpeak() {
		return
	}
	reportWork(b, &rows[0])
	copy(rows[1:], b.News(belief.VictimNews))
	for topic := belief.FireNews; topic < belief.Topics; topic++ {
		if news := b.News(topic); len(news) > 0 {
			rows[2+topic] = news[0]
		}
	}
}

func reportWork(b *belief.Belief, n *belief.News) {
	var kind radio.Kind
	here, subject := b.Self.Spot.Place, b.Last.Target
	switch command := b.Last.Command; {
	case command == act.Rescue && here.Sort == city.InBuilding:
		kind, subject = radio.RescuingAt, here
	case command == act.Clear && subject.Sort == city.OnRoad:
		kind = radio.Clearing
	case command == act.Extinguish && subject.Sort == city.InBuilding:
		kind = radio.Extinguishing
	case command == act.Move && b.Self.Kind == city.AmbulanceTeam && subject.Sort == city.InBuilding && b.Victims.Find(subject.Index) != nil:
		kind = radio.WillRescueAt
	case command == act.Move && b.Self.Kind == city.PoliceForce && subject.Sort == city.OnRoad && b.Blockades.Find(subject.Index) != nil:
		kind = radio.WillClear
	default:
		return
	}
	n.Topic, n.Kind, n.Subject, n.Learned, n.Pressing = OwnWork, kind, subject, b.Cycle, b.Last.Command != act.Move
	if b.Announced.Speech == Tell(n) {
		n.Said = b.Announced.Cycle
	}
}
