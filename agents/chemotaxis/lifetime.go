package chemotaxis

import game "hamelin/envs/chemotaxis"

// lifetimes measures how long a drop on each cell keeps its peak there before the
// walls draw it away. Drops that are far apart are measured together.
func (p *planner) lifetimes() []float32 {
	const spacing, longest = 15, 80
	b := p.board
	lifetime, plane := make([]float32, b.Cells()), &b.NewField()[0]
	var standing []game.Cell
	var levels [5]float64
	for offset := range spacing * spacing {
		plane.Clear()
		standing = standing[:0]
		for row := offset / spacing; row < b.Size(); row += spacing {
			for column := offset % spacing; column < b.Size(); column += spacing {
				if cell := b.Cell(row, column); b.Open(cell) {
					plane.Set(int(cell), 1)
					standing = append(standing, cell)
				}
			}
		}
		for age := 0; age < longest && len(standing) > 0; age += 2 {
			plane.Step()
			plane.Step()
			p.spend(2*p.planeCost + stepCost/3*len(standing))
			still := standing[:0]
			for _, cell := range standing {
				lifetime[cell] += 2
				plane.Around(int(cell), game.Threshold, &levels)
				if isPeak(&levels, b.Exits(cell)) {
					still = append(still, cell)
				}
			}
			standing = still
		}
	}
	return lifetime
}
