package evaluation

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// scoreMatrix holds a method's mean normalised scores by task, and then by run. Its
// figures are those of Agarwal et al., "Deep Reinforcement Learning at the Edge of the
// Statistical Precipice" (2021), and of their library rliable.
type scoreMatrix [][]float64

func (s scoreMatrix) flat() []float64 { return slices.Concat(s...) }

func (s scoreMatrix) mean() float64 { return stat.Mean(s.flat(), nil) }

func (s scoreMatrix) iqm() float64 { return interquartileMean(s.flat()) }

func (s scoreMatrix) shareAbove(threshold float64) float64 {
	above := 0
	for _, runs := range s {
		for _, score := range runs {
			if score > threshold {
				above++
			}
		}
	}
	return float64(above) / float64(len(s)*len(s[0]))
}

// improvement is Mann and Whitney's U as a share, averaged over the tasks.
func (s scoreMatrix) improvement(other scoreMatrix) float64 {
	halfWins := 0
	for task, runs := range s {
		for _, ours := range runs {
			for _, theirs := range other[task] {
				halfWins += 1 + cmp.Compare(ours, theirs)
			}
		}
	}
	return float64(halfWins) / float64(2*len(s)*len(s[0])*len(other[0]))
}

// byRun transposes the matrix.
func (s scoreMatrix) byRun() [][]float64 {
	rows := make([][]float64, len(s[0]))
	for _, runs := range s {
		for run, score := range runs {
			rows[run] = append(rows[run], score)
		}
	}
	return rows
}

// freedom is Satterthwaite's degrees of freedom for the mean of the scores, once they are
// clamped to a range. It is least when one task's runs have all the spread.
func (s scoreMatrix) freedom(low, high float64) float64 {
	var sum, squares float64
	for _, runs := range s {
		clamped := make([]float64, len(runs))
		for i, score := range runs {
			clamped[i] = min(max(score, low), high)
		}
		variance := stat.Variance(clamped, nil)
		sum, squares = sum+variance, squares+variance*variance
	}
	ofOneTask := float64(len(s[0]) - 1)
	if squares == 0 {
		return ofOneTask
	}
	return ofOneTask * sum * sum / squares
}
