package report

import (
	"math"
	"strconv"
)

// axis maps values to pixels.
type axis struct {
	Label string
	Ticks []tick
	// From and To are the pixels of the ends, and low and high their scaled values.
	From, To    float64
	low, high   float64
	logarithmic bool
	// linear keeps fit from choosing a logarithmic scale.
	linear bool
}

type tick struct {
	At    float64
	Label string
}

// fit spans the values from low to high, with round ticks. The scale is logarithmic
// if they differ widely, as a finished game's score and the limit do.
func (a *axis) fit(label string, low, high float64) {
	a.Label, a.logarithmic = label, !a.linear && low > 0 && high > 8*low
	if a.logarithmic {
		a.Label += " (log scale)"
	}
	a.low, a.high = a.scaled(low), a.scaled(high)
	margin := max((a.high-a.low)/25, math.Abs(a.high)/1e4, 1e-6)
	a.low, a.high = a.low-margin, a.high+margin
	for _, value := range a.roundValues() {
		a.Ticks = append(a.Ticks, tick{a.at(value), strconv.FormatFloat(value, 'g', 7, 64)})
	}
}

// bands puts each label in the middle of an equal band, from the top down.
func (a *axis) bands(labels []string) {
	for i, label := range labels {
		a.Ticks = append(a.Ticks, tick{a.To + (float64(i)+0.5)*(a.From-a.To)/float64(len(labels)), label})
	}
}

func (a *axis) scaled(value float64) float64 {
	if a.logarithmic {
		return math.Log10(max(value, 0))
	}
	return value
}

// at gives a value's pixel, or the nearer end's if it lies outside.
func (a *axis) at(value float64) float64 {
	share := min(max((a.scaled(value)-a.low)/(a.high-a.low), 0), 1)
	return math.Round(10*(a.From+share*(a.To-a.From))) / 10
}

// roundValues picks a handful of the numbers that start with 1, 2 or 5.
func (a *axis) roundValues() (values []float64) {
	span := a.high - a.low
	if a.logarithmic {
		digits := []float64{1, 2, 5}
		if span > 2.5 {
			digits = digits[:1]
		}
		for power := math.Floor(a.low); power <= a.high; power++ {
			for _, digit := range digits {
				if at := power + math.Log10(digit); at >= a.low && at <= a.high {
					values = append(values, digit*math.Pow(10, power))
				}
			}
		}
		return values
	}
	const labelWidth = 40
	most := min(7, math.Abs(a.To-a.From)/labelWidth+1)
	step := math.Pow(10, math.Floor(math.Log10(span/(most-1))))
	for _, factor := range []float64{2, 2.5, 2} {
		if span/step > most {
			step *= factor
		}
	}
	for i := math.Ceil(a.low / step); i*step <= a.high; i++ {
		values = append(values, i*step+0) // adding zero removes the sign of -0
	}
	return values
}
