package belief

import "hamelin/envs/rescue/city"

// Mate is what a platoon believes of another of its kind.
type Mate struct {
	// At is where the mate was last seen, or said that it was working.
	At city.Point
	// Job is what it has claimed. The claim lapses in cycle Until; 0 is no claim.
	Job, Until int16
	// Seen is when it was last in sight and fit for work.
	Seen int16
	// Working says that it has arrived, and Told that it said so itself.
	Working, Told bool
}

// How long, in cycles, each kind of claim is believed.
const (
	drivingClaim  = 6
	diggingClaim  = 30
	clearingClaim = 6
	hosingClaim   = 2
)

// hearClaim notes that the sender, if it is a mate of that kind, is at a job.
func (b *Belief) hearClaim(h *Heard, kind city.Kind, cycles int16, working bool) {
	if b.Self.Centre || b.Self.Kind != kind || h.From.Centre || h.From.Kind != kind || h.From.Slot == b.Self.Slot {
		return
	}
	mate := &b.Mates[h.From.Slot]
	mate.Job, mate.Until, mate.Working, mate.Told = h.Subject.Index, b.Cycle+cycles, working, true
	b.claimants.Add(h.From.Slot)
	if working {
		mate.At = b.City.Middle(h.Subject)
	}
}

// seeMates notes where they are, and takes an empty ambulance inside a building to be digging there.
func (b *Belief) seeMates(fit []seenPlatoon) {
	mates, self, cycle, ambulances := b.Mates, b.Self.Slot, b.Cycle, b.Self.Kind == city.AmbulanceTeam
	for i := range fit {
		seen := &fit[i]
		if seen.slot == self {
			continue
		}
		mate := &mates[seen.slot]
		mate.At, mate.Seen = seen.at, cycle
		if ambulances && seen.place.Sort == city.InBuilding {
			mate.Told = mate.Told && mate.Working && mate.Job == seen.place.Index
			mate.Job, mate.Until, mate.Working = seen.place.Index, cycle+diggingClaim/2, true
			b.claimants.Add(seen.slot)
		}
	}
}

// countCrews works out each job's crew, and follows the digging that is out of sight.
func (b *Belief) countCrews() {
	jobs := b.Jobs()
	for slot := range b.claimants.All {
		mate := &b.Mates[slot]
		job, digs := jobs.Find(mate.Job), mate.Working && b.Self.Kind == city.AmbulanceTeam
		if job == nil || mate.Until <= b.Cycle || digs && job.Seen == b.Cycle && mate.Seen != b.Cycle {
			mate.Until = 0
			b.claimants.Remove(slot)
			continue
		}
		job.Crew++
		if slot < b.Self.Slot {
			job.Seniors++
		}
		// Of several that were merely seen there, most will have moved on.
		if digs && job.Seen != b.Cycle && (mate.Told || job.Crew == 1) {
			job.Work = max(job.Work-1, 0)
		}
	}
}

// clearCrews undoes countCrews, before any claim changes.
func (b *Belief) clearCrews() {
	jobs := b.Jobs()
	for slot := range b.claimants.All {
		if job := jobs.Find(b.Mates[slot].Job); job != nil {
			job.Crew, job.Seniors = 0, 0
		}
	}
}
