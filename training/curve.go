package training

import (
	"fmt"
	"html"
	"math"

	"hamelin/envs"
)

// curve draws the held-out score against the steps, as SVG. Scores that span
// more than a factor of ten, as a race's do, get a logarithmic axis.
func curve(history []Row, game *envs.Game) []byte {
	const left, right, top, bottom, gridLines = 80.0, 690.0, 40.0, 350.0, 5
	better := "lower"
	if game.Scoring.HigherIsBetter {
		better = "higher"
	}
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 400" font-family="sans-serif" font-size="13">
<rect width="720" height="400" fill="white"/>
<text x="%v" y="24" font-size="15">%s on held-out seeds (%s is better)</text>
<text x="%v" y="392" text-anchor="middle">millions of steps</text>
`, left, html.EscapeString(game.Name+": "+game.Scoring.Name), better, (left+right)/2)
	if len(history) == 0 {
		return append(svg, "</svg>\n"...)
	}
	low, high, steps := math.Inf(1), math.Inf(-1), float64(max(history[len(history)-1].Steps, 1))
	for _, r := range history {
		low, high = min(low, r.Score), max(high, r.Score)
	}
	same := func(x float64) float64 { return x }
	scale, unscale := same, same
	if low > 0 && high > 10*low {
		scale, unscale = math.Log, math.Exp
	} else if low == high {
		low, high = low-1, high+1
	}
	low, high = scale(low), scale(high)
	for i := range gridLines + 1 {
		share := float64(i) / gridLines
		y := bottom - share*(bottom-top)
		svg = fmt.Appendf(svg, `<path d="M%v %.1fH%v" stroke="#ddd"/><text x="%v" y="%.1f" text-anchor="end">%.5g</text>`,
			left, y, right, left-8, y+4, unscale(low+share*(high-low)))
		svg = fmt.Appendf(svg, `<text x="%.1f" y="%v" text-anchor="middle">%.3g</text>`+"\n", left+share*(right-left), bottom+20, share*steps/1e6)
	}
	var points []byte
	for _, r := range history {
		x, y := left+float64(r.Steps)/steps*(right-left), bottom-(scale(r.Score)-low)/(high-low)*(bottom-top)
		points = fmt.Appendf(points, "%.1f,%.1f ", x, y)
		svg = fmt.Appendf(svg, `<circle cx="%.1f" cy="%.1f" r="3" fill="#1f6feb"><title>%.6g</title></circle>`+"\n", x, y, r.Score)
	}
	return fmt.Appendf(svg, `<polyline points="%s" fill="none" stroke="#1f6feb" stroke-width="2"/>`+"\n</svg>\n", points)
}
