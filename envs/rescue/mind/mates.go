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

// mate returns the belief about a team-mate, or nil if the badge is not one's.
func (m *Mind) mate(b Badge) *mate {
	if m.Self.Centre || b.Centre || b.Kind != m.Self.Kind || b.Slot == m.Self.Slot {
		return nil
	}
	return &m.mates[b.Slot]
}

// hearClaim notes that the sender, if it is a mate of that kind, is at a job.
func (m *Mind) hearClaim(h *Heard, kind city.Kind, cycles int16, working bool) {
	if t := m.mate(h.From); t != nil && kind == m.Self.Kind {
		t.Job, t.Until, t.Working, t.Told = h.Subject.Index, m.Cycle+cycles, working, true
		if working {
			t.At = m.City.Middle(h.Subject)
		}
	}
}

// seeMate takes an empty ambulance inside a building to be digging there.
func (m *Mind) seeMate(t *mate, p *Person) {
	if p.HP == 0 || p.Buriedness > 0 || p.Passenger != city.None || p.Kind == city.FireBrigade && p.Water == 0 {
		return
	}
	t.At, t.Seen = m.City.Middle(p.Spot.Place), m.Cycle
	if building := p.Spot.Place.Index; p.Kind == city.AmbulanceTeam && p.Spot.Place.Sort == city.InBuilding {
		t.Told = t.Told && t.Working && t.Job == building
		t.Job, t.Until, t.Working = building, m.Cycle+digging/2, true
	}
}

// countCrews works out each job's crew, and follows the digging that is out of sight.
func (m *Mind) countCrews() {
	jobs := m.Jobs()
	for slot := range m.mates {
		t := &m.mates[slot]
		if t.Until == 0 {
			continue
		}
		job, digs := jobs.Find(t.Job), t.Working && m.Self.Kind == city.AmbulanceTeam
		if job == nil || t.Until <= m.Cycle || digs && job.Seen == m.Cycle && t.Seen != m.Cycle {
			t.Until = 0
			continue
		}
		job.Crew++
		if slot < int(m.Self.Slot) {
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
	for i := range m.mates {
		if t := &m.mates[i]; t.Until != 0 {
			if job := jobs.Find(t.Job); job != nil {
				job.Crew, job.Seniors = 0, 0
			}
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
	own := m.At.SquaredDistance(p)
	for i := 0; i < len(m.mates) && n < enough; i++ {
		t, slot := &m.mates[i], int(m.Self.Slot)
		if beside := t.Seen == m.Cycle; beside && i < slot || !beside && i != slot && t.At.SquaredDistance(p) < own {
			n++
		}
	}
	return n
}
