package rescue

import (
	"fmt"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/injury"
	"hamelin/envs/rescue/radio"
	"hamelin/envs/scene"
)

// The colours follow Morimoto's viewer, on a lighter ground. No two things differ by red and green alone.
var (
	groundColour  = scene.RGB(205, 203, 192)
	roadColour    = scene.RGB(244, 242, 235)
	wallColour    = scene.RGB(104, 106, 110)
	intactColour  = scene.RGB(168, 171, 177)
	unknownColour = scene.RGB(96, 102, 118)
	refugeColour  = scene.RGB(80, 180, 80)
	centreColour  = scene.RGB(232, 226, 245)
	waterColour   = scene.RGB(20, 90, 255)
	tankColour    = scene.RGB(110, 200, 255)
	rescueColour  = scene.RGB(215, 110, 200)
	clearColour   = scene.RGB(240, 190, 20)
	queueColour   = scene.RGB(255, 140, 0)
	black, white  = scene.RGB(0, 0, 0), scene.RGB(255, 255, 255)
	fireColours   = [...]scene.Color{
		fire.Heating: scene.RGB(226, 212, 60), fire.Burning: scene.RGB(224, 128, 44), fire.Inferno: scene.RGB(170, 44, 44),
		fire.WaterDamaged: scene.RGB(50, 120, 130), fire.Singed: scene.RGB(100, 140, 210), fire.Charred: scene.RGB(100, 70, 190),
		fire.Gutted: scene.RGB(80, 60, 140), fire.BurntOut: scene.RGB(48, 48, 48),
	}
	humanColours = [city.Kinds]scene.Color{scene.RGB(235, 40, 30), scene.RGB(30, 60, 230), white, scene.RGB(90, 240, 110)}
)

var legend = []scene.Key{
	{Label: "fire brigade, with its tank above", Fill: humanColours[city.FireBrigade], Stroke: white},
	{Label: "police force", Fill: humanColours[city.PoliceForce], Stroke: white},
	{Label: "ambulance", Fill: white, Stroke: black},
	{Label: "civilian (small; darker when hurt)", Fill: humanColours[city.Civilian], Stroke: black},
	{Label: "dead", Fill: black},
	{Label: "buried", Kind: scene.Polygon, Stroke: black},
	{Label: "extinguishing", Kind: scene.Line, Stroke: waterColour},
	{Label: "clearing", Fill: clearColour.Alpha(haloAlpha)},
	{Label: "rescuing, loading or unloading", Fill: rescueColour.Alpha(haloAlpha)},
	{Label: "queue: held up by the car ahead", Kind: scene.Line, Stroke: queueColour},
	{Label: "closed road (thin and grey: narrowed)", Kind: scene.Line, Stroke: black},
	{Label: "refuge", Kind: scene.Polygon, Fill: refugeColour, Stroke: white},
	{Label: "hydrant", Fill: tankColour, Stroke: waterColour},
	{Label: "centre", Kind: scene.Polygon, Fill: centreColour, Stroke: black},
	{Label: "building (darker when collapsed)", Kind: scene.Polygon, Fill: intactColour, Stroke: wallColour},
	{Label: "just alight", Kind: scene.Polygon, Fill: fireColours[fire.Heating]},
	{Label: "burning", Kind: scene.Polygon, Fill: fireColours[fire.Burning]},
	{Label: "burning hard", Kind: scene.Polygon, Fill: fireColours[fire.Inferno]},
	{Label: "damaged by water", Kind: scene.Polygon, Fill: fireColours[fire.WaterDamaged]},
	{Label: "put out (darker when more is burnt)", Kind: scene.Polygon, Fill: fireColours[fire.Singed]},
	{Label: "burnt out", Kind: scene.Polygon, Fill: fireColours[fire.BurntOut]},
}

var knowledgeKeys = []scene.Key{
	{Label: "not searched by this agent", Kind: scene.Polygon, Fill: unknownColour},
	{Label: "a victim that it knows of", Stroke: humanColours[city.Civilian]},
}

// outline is the part of the picture that never changes, in metres.
type outline struct {
	height, width float32
	// unit is the radius of a platoon, which keeps its size on the screen.
	unit      float32
	roads     []scene.Shape
	buildings []scene.Shape
}

func newOutline(c *city.City) *outline {
	o := &outline{unit: max(float32(max(c.Size.X, c.Size.Y))/1000/100, 1)}
	o.width, o.height = float32(c.Size.X)/1000+float32(6*o.unit), float32(c.Size.Y)/1000+float32(6*o.unit)
	for _, b := range c.Buildings {
		shape := scene.Shape{Kind: scene.Polygon, Stroke: wallColour, Width: o.unit / 12, Details: fmt.Sprintf("%s %d: %s, %d floors, %d m²",
			useNames[b.Use], b.ID, [...]string{"wood", "steel", "concrete"}[b.Material], b.Floors, b.TotalArea/100)}
		for _, p := range b.Outline {
			shape.Points = append(shape.Points, o.point(p))
		}
		o.buildings = append(o.buildings, shape)
		for _, node := range b.Entrances {
			o.roads = append(o.roads, line(roadColour, o.unit/8, o.point(b.At), o.point(c.Nodes[node].At)))
		}
	}
	for _, r := range c.Roads {
		width := min(float32(r.Width)/1000, 2*float32(r.Lanes[city.Head]+r.Lanes[city.Tail]))
		shape := line(roadColour, width, o.point(c.Nodes[r.Ends[city.Head]].At), o.point(c.Nodes[r.Ends[city.Tail]].At))
		shape.Details = fmt.Sprintf("road %d: %.1f m long, %d + %d lanes", r.ID, float64(r.Length)/1000, r.Lanes[city.Head], r.Lanes[city.Tail])
		o.roads = append(o.roads, shape)
	}
	return o
}

var useNames = [...]string{"building", "refuge", "fire station", "police office", "ambulance centre"}

// point turns the map so that north is up, and leaves a margin.
func (o *outline) point(p city.Point) scene.Point {
	margin := float32(3 * o.unit)
	return scene.Point{X: float32(p.X)/1000 + margin, Y: o.height - margin - float32(p.Y)/1000}
}

func line(colour scene.Color, width float32, points ...scene.Point) scene.Shape {
	return scene.Shape{Kind: scene.Line, Points: points, Stroke: colour, Width: width}
}

func shifted(p scene.Point, x, y float32) scene.Point {
	return scene.Point{X: p.X + float32(x), Y: p.Y + float32(y)}
}

// painter draws the truth, or what one agent knows if it has a viewer.
type painter struct {
	*env
	*outline
	*scene.Scene
	viewer *agent
}

func (e *env) Draw(s *scene.Scene, from envs.Viewpoint) {
	p := painter{env: e, outline: e.outline(), Scene: s}
	s.Width, s.Height, s.Background = p.width, p.height, groundColour
	s.Legend = append(s.Legend, legend...)
	s.ScoreHelp = "The score is V = (humans alive + share of all health left) × √(share of the city that stands)."
	if from.OneAgent && from.Role >= 0 && from.Role < roles && from.Slot >= 0 && from.Slot < len(e.team(from.Role)) &&
		e.alive(e.first[from.Role]+from.Slot) {
		p.viewer, s.Legend = &e.team(from.Role)[from.Slot], append(s.Legend, knowledgeKeys...)
	}
	s.Shapes = append(s.Shapes, p.roads...)
	p.drawBuildings()
	p.drawHydrants()
	p.drawBlockades()
	p.drawQueues()
	p.drawHumans()
	p.narrate()
}

func (p *painter) drawBuildings() {
	first := len(p.Shapes)
	for i, shape := range p.buildings {
		b, fieryness := int16(i), p.fire.Fieryness[i]
		if p.viewer != nil {
			fieryness = p.viewer.Fieryness(b)
		}
		switch use := p.City.Buildings[i].Use; {
		case use == city.Refuge:
			shape.Fill, shape.Stroke, shape.Width = refugeColour, white, p.unit/4
		case use != city.Ordinary:
			shape.Fill, shape.Stroke = centreColour, black
		case fieryness != fire.Intact:
			shape.Fill, shape.Details = fireColours[fieryness], shape.Details+"; "+fieryness.String()
		case p.viewer != nil && !p.viewer.HasSearched(b):
			shape.Fill = unknownColour
		case p.viewer == nil && p.brokenness[i] > 0:
			darker := p.brokenness[i] / 3
			shape.Fill, shape.Details = intactColour-scene.RGB(darker, darker, darker).Alpha(0), shape.Details+collapses[injury.Degree(p.brokenness[i])]
		default:
			shape.Fill = intactColour
		}
		p.Add(shape)
	}
	for slot, building := range p.Centres {
		p.Shapes[first+int(building)].Agent = &scene.Agent{Role: CentreRole, Slot: slot}
	}
}

func (p *painter) drawHydrants() {
	for _, node := range p.Hydrants {
		p.Add(scene.Shape{
			Points: []scene.Point{p.point(p.City.Nodes[node].At)}, Radius: 1.4 * p.unit, Fill: tankColour, Stroke: waterColour, Width: p.unit / 6,
			Details: "a hydrant at " + p.name(city.NodeRef(node)),
		})
	}
}

var collapses = [...]string{"; a quarter collapsed", "; half collapsed", "; collapsed"}

func (p *painter) drawBlockades() {
	for i := range p.City.Roads {
		road, closure, block := &p.City.Roads[i], p.closures[i], p.blocks[i]
		if p.viewer != nil {
			closure, block = p.viewer.Closure(int16(i)), 0
		}
		if closure == city.Open && block == 0 {
			continue
		}
		at, arm := p.point(road.Middle), p.unit/2
		cross := line(black, p.unit/4, shifted(at, -arm, -arm), shifted(at, arm, arm), at, shifted(at, arm, -arm), shifted(at, -arm, arm))
		cross.Details = fmt.Sprintf("road %d: %s", road.ID, [...]string{"narrowed", "closed toward its head", "closed toward its tail", "closed"}[closure])
		if block > 0 {
			cross.Details += fmt.Sprintf("; %d police cycles to clear", road.RepairCost(block))
		}
		if closure != city.Closed {
			cross.Stroke, cross.Width = wallColour, p.unit/8
		}
		p.Add(cross)
	}
}

// narrate writes the status line and the last cycle's sentences.
func (p *painter) narrate() {
	if v := p.viewer; v != nil {
		p.Status = fmt.Sprintf("cycle %d: %s knows of %d fires, %d buildings with victims and %d closed roads",
			p.cycle, p.speaker(v.Self.AgentID), len(v.Fires.All), len(v.Victims.All), len(v.Blockades.All))
		for i := range v.Heard {
			p.Log = append(p.Log, fmt.Sprintf("heard from %s: %s", p.speaker(v.Heard[i].From), p.words(&v.Heard[i])))
		}
	} else {
		c := p.census()
		p.Status = fmt.Sprintf("cycle %d: %d of %d alive, %d in need of help; %d fires; %.0f%% of the city stands",
			p.cycle, c.alive, len(p.humans), c.hurt, len(p.fire.Alight()), 100*p.standing())
	}
	listeners := map[belief.Heard]int{}
	for i := range p.agents {
		for _, h := range p.agents[i].Heard {
			if p.alive(i) {
				listeners[h]++
			}
		}
	}
	for _, u := range p.spoken {
		sentence := fmt.Sprintf("%s %s: %s", p.speaker(u.From), [...]string{act.Say: "says", act.Tell: "tells"}[u.Channel], p.words(&u.Heard))
		if p.viewer == nil && (u.From.Kind != city.Civilian || listeners[u.Heard] > 0) {
			p.Log = append(p.Log, fmt.Sprintf("%s (heard by %d)", sentence, listeners[u.Heard]))
		} else if p.viewer != nil && u.From == p.viewer.Self.AgentID {
			p.Log = append(p.Log, sentence)
		}
	}
}

func (p *painter) speaker(b belief.AgentID) string {
	if b.Centre {
		return "the " + useNames[city.FireStation+city.Use(b.Kind)]
	}
	return fmt.Sprintf("%v_%d", b.Kind, b.Slot)
}

func (p *painter) words(h *belief.Heard) string {
	subject := fmt.Sprint("id ", h.ID)
	if h.Subject.Sort != city.Nothing {
		subject = p.name(h.Subject)
	}
	common, deadline := h.Kind.Prognosis()
	switch {
	case h.Kind < radio.FirstTeamKind:
		return h.Words(subject)
	case deadline > 0 && h.Subject.Sort != city.Nothing:
		return fmt.Sprintf("%s, and will live until about cycle %d", radio.Sentence{Kind: common}.Words(subject), deadline)
	case h.ID == radio.NoID:
		return fmt.Sprintf("symbol %d", h.Kind-radio.FirstTeamKind)
	default:
		return fmt.Sprintf("symbol %d about %s", h.Kind-radio.FirstTeamKind, subject)
	}
}

func (p *painter) name(ref city.Ref) string {
	switch ref.Sort {
	case city.Human:
		return p.speaker(p.humans[ref.Index].AgentID)
	case city.InBuilding:
		return fmt.Sprint(useNames[p.City.Buildings[ref.Index].Use], " ", p.ID(ref))
	case city.OnRoad:
		return fmt.Sprint("road ", p.ID(ref))
	default:
		return fmt.Sprint("node ", p.ID(ref))
	}
}
