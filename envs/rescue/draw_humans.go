package rescue

import (
	"fmt"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
	"hamelin/envs/scene"
)

const haloAlpha = 190

func (p *painter) shows(h *human) bool {
	return p.viewer == nil || p.viewer.At.Within(h.At, city.SightRange)
}

// drawQueues lays a band from each jammed car to the one ahead, wider than the cars.
func (p *painter) drawQueues() {
	for i, c := range p.traffic.cars {
		if c.Behind == city.None || p.viewer != nil && int(p.viewer.Self.Human) != i {
			continue
		}
		h, ahead := &p.humans[i], &p.humans[c.Behind]
		band := line(queueColour, 3*p.unit, p.point(h.At), p.point(ahead.At))
		band.Details = fmt.Sprintf("%s waits behind %s", p.speaker(h.AgentID), p.speaker(ahead.AgentID))
		p.Add(scene.Shape{Points: band.Points[:1], Radius: 1.5 * p.unit, Fill: queueColour})
		if p.shows(ahead) {
			p.Add(band)
		}
	}
}

// drawHumans draws civilians under platoons, and passengers inside their ambulances.
func (p *painter) drawHumans() {
	if p.viewer != nil {
		p.drawKnownVictims()
	}
	for i := len(p.humans) - 1; i >= 0; i-- {
		h := &p.humans[i]
		if !p.shows(h) || h.Carrier != city.None {
			continue
		}
		if p.viewer == nil || p.viewer.Self.Human == h.Human {
			p.drawAction(h)
		}
		p.drawHuman(h, h)
		if h.Passenger != city.None {
			p.drawHuman(&p.humans[h.Passenger], h)
		}
	}
}

// drawKnownVictims marks the agent's sight, and the victims that it cannot see now.
func (p *painter) drawKnownVictims() {
	p.Add(scene.Shape{Points: []scene.Point{p.point(p.viewer.At)}, Radius: city.SightRange / 1000, Fill: white.Alpha(80), Stroke: black, Width: p.unit / 8})
	for _, target := range p.viewer.Victims.All {
		if target.Seen != p.viewer.Cycle {
			p.Add(scene.Shape{
				Points: []scene.Point{p.point(p.City.Buildings[target.Index].At)}, Radius: 0.7 * p.unit, Stroke: humanColours[city.Civilian], Width: p.unit / 4,
				Details: fmt.Sprintf("a victim known since cycle %d; buriedness about %d", target.Since, target.Work),
			})
		}
	}
}

func (p *painter) drawAction(h *human) {
	at := p.point(h.At)
	halo := scene.Shape{Points: []scene.Point{at}, Radius: 2 * p.unit, Fill: rescueColour.Alpha(haloAlpha)}
	switch h.Action.Command {
	case act.Extinguish:
		p.Add(line(waterColour, p.unit/2.5, at, p.point(p.City.Middle(h.Action.Target))))
	case act.Clear:
		halo.Fill = clearColour.Alpha(haloAlpha)
		p.Add(halo)
	case act.Rescue, act.Load, act.Unload:
		p.Add(halo)
	}
}

// drawHuman draws a human who is moved by mover: itself, or its ambulance.
func (p *painter) drawHuman(h, mover *human) {
	at := p.point(h.At)
	disc := scene.Shape{Points: []scene.Point{at}, Radius: p.unit, Fill: shade(humanColours[h.Kind], h.HP), Stroke: black, Width: p.unit / 6, Details: p.describeHuman(h)}
	if h.Kind == city.Civilian || h != mover {
		disc.Radius *= 0.6
	} else if h.Passenger != city.None {
		disc.Radius *= 1.3
	}
	if h.Kind < city.AmbulanceTeam {
		disc.Stroke = white
	}
	if h.Kind != city.Civilian {
		disc.Agent = &scene.Agent{Role: int(h.Kind), Slot: int(h.Slot)}
	}
	if mover.Action.Command == act.Move && (p.viewer == nil || p.viewer.Self.Human == mover.Human) {
		disc.Trail = []scene.Point{p.point(mover.From)}
		for _, node := range p.trail[mover.Trail[0]:mover.Trail[1]] {
			disc.Trail = append(disc.Trail, p.point(p.City.Nodes[node].At))
		}
	}
	if h.Buriedness > 0 && h.HP > 0 {
		r := 1.4 * disc.Radius
		box := []scene.Point{shifted(at, -r, -r), shifted(at, r, -r), shifted(at, r, r), shifted(at, -r, r)}
		p.Add(scene.Shape{Kind: scene.Polygon, Points: box, Stroke: black, Width: p.unit / 6})
	}
	p.Add(disc)
	if h.Kind == city.FireBrigade && h.HP > 0 && !p.EndlessTank {
		p.drawTank(h, &disc)
	}
}

// drawTank draws a gauge that glides along above a brigade's disc.
func (p *painter) drawTank(h *human, disc *scene.Shape) {
	corner := func(at scene.Point) scene.Point { return shifted(at, -1.2*p.unit, -1.6*p.unit) }
	var trail []scene.Point
	for _, at := range disc.Trail {
		trail = append(trail, corner(at))
	}
	bar := func(colour scene.Color, width, share float32) {
		left := corner(disc.Points[0])
		shape := line(colour, width*p.unit, left, shifted(left, 2.4*p.unit*share, 0))
		shape.Trail = trail
		p.Add(shape)
	}
	bar(black, 0.7, 1)
	if h.Water > 0 {
		bar(tankColour, 0.45, float32(h.Water)/float32(p.Tank))
	}
}

// shade darkens a colour by a step for each 3500 hp lost, the first at once.
func shade(c scene.Color, hp int32) scene.Color {
	if hp == 0 {
		return black
	}
	r, g, b := uint8(c>>24), uint8(c>>16), uint8(c>>8)
	for lost := injury.FullHP - hp; lost > 0; lost -= 3500 {
		r, g, b = r-r/4, g-g/4, b-b/4
	}
	return scene.RGB(r, g, b)
}

var commandWords = [act.Commands]string{"resting", "moving to", "extinguishing", "clearing", "digging out", "loading", "unloading"}

func (p *painter) describeHuman(h *human) string {
	text := fmt.Sprintf("%s (id %d) at %s: ", p.speaker(h.AgentID), p.ID(city.HumanRef(h.Human)), p.name(h.Spot.Place))
	if h.HP == 0 {
		return text + "dead"
	}
	text += fmt.Sprintf("hp %d", h.HP)
	if h.Damage+h.Buriedness > 0 {
		text += fmt.Sprintf(", damage %d, buriedness %d", h.Damage, h.Buriedness)
	}
	if h.Kind == city.FireBrigade && !p.EndlessTank {
		text += fmt.Sprintf(", tank %.1f of %.1f m³", float64(h.Water)/1000, float64(p.Tank)/1000)
	}
	if h.Kind == city.Civilian || p.viewer != nil && p.viewer.Self.Human != h.Human {
		return text
	}
	text += "; " + commandWords[h.Action.Command]
	if h.Action.Target.Sort != city.Nothing {
		text += " " + p.name(h.Action.Target)
	}
	if reason := p.agents[h.Human].refusal; reason != act.Accepted {
		text += " (" + act.RefusalTexts[reason] + ")"
	}
	return text
}
