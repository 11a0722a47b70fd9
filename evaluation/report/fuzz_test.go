package report

import (
	"strings"
	"testing"
)

func FuzzReadCurve(f *testing.F) {
	f.Add("steps,score,episodes,normalised\n100,3,32,0.25\n200,2,32,0.5\n")
	f.Add("\ufeffsteps;normalised\r\n100;0,25\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		points, _, err := ReadCurve(strings.NewReader(text))
		if err != nil {
			return
		}
		chart := string(Curves{Methods: []MethodCurves{{Runs: [][]Point{points, points}}}}.SVG())
		if strings.Contains(chart, "NaN") || strings.Contains(chart, "Inf") {
			t.Fatalf("%v is drawn as %s", points, chart)
		}
	})
}
