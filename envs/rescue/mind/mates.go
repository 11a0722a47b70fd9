package mind

import "hamelin/envs/rescue/city"

// mate is what a platoon believes of another of its kind.
type mate struct {
	// At is where the mate was last seen, or said that it was working.
	At city.Point
	// Job is what it has claimed. The claim lapses in cycle Until; 0 is no claim.
	Job, Until int16
	// Seen is when it was last in sight and fit for work.
	Seen int16
	// Working says that it has arrived, and Told that it said so itself.
	Working, Told bool
}

// How long, in cycles, a claim is believed.
const (
	onItsWay = 6
	digging  = 30
	clearing = 6
	hosing   = 2
)

// hearClaim notes that the sender, if it is a mate of that kind, is at a job.
func (m *Mind) hearClaim(h *Heard, kind city.Kind, cycles int16, working bool) {
	if m.Self.Centre || m.Self.Kind != kind || h.From.Centre || h.From.Kind != kind || h.From.Slot == m.Self.Slot {
		return
	}
	t := &m.mates[h.From.Slot]
	t.Job, t.Until, t.Working, t.Told = h.Subject.Index, m.Cycle+cycles, working, true
	if m.claimants.Add(h.From.Slot); working {
		t.At = m.City.Middle(h.Subject)
	}
}

// seeMates notes where they are, and takes an empty ambulance inside a building to be digging there.
func (m *Mind) seeMates(fit []colleague) {
	mates, self, cycle, diggers := m.mates, m.Self.Slot, m.Cycle, m.Self.Kind == city.AmbulanceTeam
	for i := range fit {
		c := &fit[i]
		if c.slot == self {
			continue
		}
		t := &mates[c.slot]
		if t.At, t.Seen = c.at, cycle; diggers && c.place.Sort == city.InBuilding {
			t.Told = t.Told && t.Working && t.Job == c.place.Index
			t.Job, t.Until, t.Working = c.place.Index, cycle+digging/2, true
			m.claimants.Add(c.slot)
		}
	}
}

// countCrews works out each job's crew, and follows the digging that is out of sight.
func (m *Mind) countCrews() {
	jobs := m.Jobs()
	for slot := range m.claimants.All {
		t := &m.mates[slot]
		job, digs := jobs.Find(t.Job), t.Working && m.Self.Kind == city.AmbulanceTeam
		if job == nil || t.Until <= m.Cycle || digs && job.Seen == m.Cycle && t.Seen != m.Cycle {
			t.Until = 0
			m.claimants.Remove(slot)
			continue
		}
		job.Crew++
		if slot < m.Self.Slot {
			job.Seniors++
		}
		// Of several that were merely seen there, most will have moved on.
		if digs && job.Seen != m.Cycle && (t.Told || job.Crew == 1) {
			job.Work = max(job.Work-1, 0)
		}
	}
}

// dismissCrews undoes countCrews, before any claim changes.
func (m *Mind) dismissCrews() {
	jobs := m.Jobs()
	for slot := range m.claimants.All {
		if job := jobs.Find(m.mates[slot].Job); job != nil {
			job.Crew, job.Seniors = 0, 0
		}
	}
}

// seniorsInSight counts the mates with a lower slot that could work beside the agent.
func (m *Mind) seniorsInSight() (n int) {
	for i := range m.mates[:m.Self.Slot] {
		if m.mates[i].Seen == m.Cycle {
			n++
		}
	}
	return n
}

// rivals counts the mates that are believed to be nearer to a point than the agent,
// up to a few. One that stands beside it is nearer if it is senior.
func (m *Mind) rivals(p city.Point) (n uint8) {
	const enough = 6
	own, mates, slot, cycle := m.At.SquaredDistance(p), m.mates, int(m.Self.Slot), m.Cycle
	for i := 0; i < len(mates) && n < enough; i++ {
		t := &mates[i]
		if beside := t.Seen == cycle; beside && i < slot || !beside && i != slot && t.At.SquaredDistance(p) < own {
			n++
		}
	}
	return n
}
