package main

// The row kernels. Package linalg's portable.go says the same in Go, and names the operands.
var rowKernels = []struct {
	name string
	body func(unrolled)
}{
	{"tanh", everyRow(func(p unrolled) {
		p.load(0, at(0))
		p.tanh(0)
		p.store(0, at(0))
	})},
	{"relu", func(p unrolled) {
		p.zero(1)
		p.eachRow(func() {
			p.load(0, at(0))
			p.do("max", 0, 1, 0)
			p.store(0, at(0))
		})
	}},
	{"exp", everyRow(func(p unrolled) {
		p.load(0, at(1))
		p.store(p.exp(0), at(0))
	})},
	{"add", everyRow(func(p unrolled) {
		p.load(0, at(1))
		p.by("add", 0, at(2))
		p.store(0, at(0))
	})},
	{"addSquares", func(p unrolled) {
		p.load(0, top(0))
		p.eachRow(func() {
			p.load(1, at(1))
			p.do("mla", 0, 1, 1)
		})
		p.store(0, top(0))
	}},
	{"adam", everyRow(adam)},
	{"linearSlope", slope(func(unrolled, int, int, int) {})},
	{"tanhSlope", slope(func(p unrolled, gradient, y, _ int) {
		p.do("mul", y, y, y)
		p.do("mul", y, y, gradient)
		p.do("sub", gradient, gradient, y)
	})},
	{"reluSlope", slope(func(p unrolled, gradient, y, zero int) {
		p.do("greater", y, y, zero)
		p.do("and", gradient, gradient, y)
	})},
	{"meanMax", meanMax},
	{"meanMaxGradient", meanMaxGradient},
	{"softmax", softmaxColumns},
	{"softmaxGradient", softmaxColumnsGradient},
	{"gather", func(p unrolled) {
		p.m.eachRow(1, func() {
			p.load(0, linked(1, 0))
			p.store(0, at(0))
		})
	}},
	{"messages", messages},
	{"messagesGradient", messagesGradient},
	{"gruGates", everyRow(gruGates)},
	{"gruState", everyRow(gruState)},
	{"gruStateGradient", everyRow(gruStateGradient)},
	{"gruResetGradient", everyRow(gruResetGradient)},
}

func everyRow(body func(unrolled)) func(unrolled) {
	return func(p unrolled) { p.eachRow(func() { body(p) }) }
}

// tanh works in place, with linalg's tanhConstants and registers 4 to 7.
func (p unrolled) tanh(x int) {
	const square = 4
	p.with("max", x, 0)
	p.with("min", x, 1)
	p.do("mul", square, x, x)
	p.do("mul", x, x, p.polynomial(5, square, 2, 8))
	p.do("div", x, x, p.polynomial(5, square, 9, 12))
}

// exp overwrites x, and returns the register that holds the result. It takes
// linalg's expConstants and registers 5 to 7.
func (p unrolled) exp(x int) int {
	p.with("max", x, 0)
	p.with("mul", x, 1)
	y := p.polynomial(5, x, 2, 10)
	for range 5 {
		p.do("mul", y, y, y)
	}
	return y
}

func adam(p unrolled) {
	const weight, gradient, mean, square, scaled = 0, 1, 2, 3, 4
	for operand := range 4 {
		p.load(operand, at(operand))
	}
	p.with("mul", mean, 0)
	p.constant(scaled, 1)
	p.do("mla", mean, scaled, gradient)
	p.store(mean, at(mean))
	p.with("mul", square, 2)
	p.constant(scaled, 3)
	p.do("mul", scaled, scaled, gradient)
	p.do("mla", square, scaled, gradient)
	p.store(square, at(square))
	p.do("sqrt", square, square, square)
	p.with("add", square, 4)
	p.with("mul", mean, 5)
	p.do("div", mean, mean, square)
	p.do("add", weight, weight, mean)
	p.store(weight, at(weight))
}

func slope(apply func(p unrolled, gradient, y, zero int)) func(unrolled) {
	const dst, gradient, y, sums, zero = 0, 1, 2, 3, 4
	return func(p unrolled) {
		p.zero(sums)
		p.zero(zero)
		p.eachRow(func() {
			p.load(gradient, at(gradient))
			p.load(y, at(y))
			apply(p, gradient, y, zero)
			p.store(gradient, at(dst))
			p.do("add", sums, sums, gradient)
		})
		p.store(sums, top(sums))
	}
}

func meanMax(p unrolled) {
	const mean, largest, x = 0, 1, 2
	p.zero(mean)
	p.load(largest, top(x))
	p.eachRow(func() {
		p.load(x, at(x))
		p.do("add", mean, mean, x)
		p.do("max", largest, largest, x)
	})
	p.scale(x)
	p.do("mul", mean, mean, x)
	p.store(mean, top(mean))
	p.store(largest, top(largest))
}

func meanMaxGradient(p unrolled) {
	const dst, dMean, dLargest, largest, x = 0, 1, 2, 3, 4
	p.scale(dMean)
	p.by("mul", dMean, top(dMean))
	p.load(dLargest, top(dLargest))
	p.load(largest, top(largest))
	p.eachRow(func() {
		p.load(x, at(x))
		p.do("equal", x, x, largest)
		p.do("and", x, x, dLargest)
		p.do("xor", dLargest, dLargest, x)
		p.do("add", x, x, dMean)
		p.store(x, at(dst))
	})
}

func softmaxColumns(p unrolled) {
	const x, largest, total = 0, 1, 2
	p.load(largest, top(x))
	p.eachRow(func() { p.by("max", largest, at(x)) })
	p.zero(total)
	p.eachRow(func() {
		p.load(x, at(x))
		p.do("sub", x, x, largest)
		odds := p.exp(x)
		p.do("add", total, total, odds)
		p.store(odds, at(x))
	})
	const one = 10 // the last of exp's constants
	p.with("div", total, one)
	p.eachRow(func() {
		p.load(x, at(x))
		p.do("mul", x, x, total)
		p.store(x, at(x))
	})
}

func softmaxColumnsGradient(p unrolled) {
	const gradient, y, mean = 0, 1, 2
	p.zero(mean)
	p.eachRow(func() {
		p.load(gradient, at(gradient))
		p.by("mul", gradient, at(y))
		p.do("add", mean, mean, gradient)
	})
	p.eachRow(func() {
		p.load(gradient, at(gradient))
		p.do("sub", gradient, gradient, mean)
		p.by("mul", gradient, at(y))
		p.store(gradient, at(gradient))
	})
}

func messages(p unrolled) {
	const sums, nodes, edges, zero = 0, 1, 2, 3
	p.zero(zero)
	p.m.eachRow(2, func() {
		p.load(edges, at(edges))
		for from := range 2 {
			p.load(nodes, linked(nodes, from))
			p.do("add", nodes, nodes, edges)
			p.do("max", nodes, zero, nodes)
			p.addTo(nodes, linked(sums, 1-from))
		}
	})
}

func messagesGradient(p unrolled) {
	const dNodes, dEdges, dSums, nodes, edges, zero = 0, 1, 2, 3, 4, 5
	p.zero(zero)
	p.m.eachRow(2, func() {
		p.load(edges, at(edges))
		p.zero(dEdges)
		for from := range 2 {
			p.load(nodes, linked(nodes, from))
			p.do("add", nodes, nodes, edges)
			p.do("greater", nodes, nodes, zero)
			p.by("and", nodes, linked(dSums, 1-from))
			p.do("add", dEdges, dEdges, nodes)
			p.addTo(nodes, linked(dNodes, from))
		}
		p.store(dEdges, at(dEdges))
	})
}

// gruGates uses that sigmoid(x) is (1 + tanh(x/2)) / 2.
func gruGates(p unrolled) {
	const half = 2
	for gate := range 2 {
		p.constant(half, 13)
		p.load(gate, at(gate))
		p.do("mul", gate, gate, half)
		p.tanh(gate)
		p.do("mla", half, half, gate)
		p.store(half, at(gate))
	}
}

func gruState(p unrolled) {
	const state, previous, fresh, reset, recalled, update = 0, 1, 2, 3, 4, 5
	p.load(fresh, at(fresh))
	p.load(reset, at(reset))
	p.load(recalled, at(recalled))
	p.do("mla", fresh, reset, recalled)
	p.tanh(fresh)
	p.store(fresh, at(fresh))
	p.load(previous, at(previous))
	p.do("sub", previous, previous, fresh)
	p.load(update, at(update))
	p.do("mla", fresh, update, previous)
	p.store(fresh, at(state))
}

func gruStateGradient(p unrolled) {
	const dFresh, dUpdate, dPrevious, dState, update, fresh, state = 0, 1, 2, 3, 4, 5, 6
	p.load(dState, at(dState))
	p.load(update, at(update))
	p.do("mul", dPrevious, dState, update)
	p.addTo(dPrevious, at(dPrevious))
	p.do("sub", dFresh, dState, dPrevious)
	p.load(fresh, at(fresh))
	p.load(state, at(state))
	p.do("sub", dUpdate, state, fresh)
	p.do("mul", dUpdate, dUpdate, dFresh)
	p.store(dUpdate, at(dUpdate))
	p.do("mul", fresh, fresh, fresh)
	p.do("mul", fresh, fresh, dFresh)
	p.do("sub", dFresh, dFresh, fresh)
	p.store(dFresh, at(dFresh))
}

func gruResetGradient(p unrolled) {
	const dRecalled, dReset, dFresh, reset, recalled = 0, 1, 2, 3, 4
	p.load(dRecalled, at(dFresh))
	p.load(reset, at(reset))
	p.do("mul", dRecalled, dRecalled, reset)
	p.store(dRecalled, at(dRecalled))
	p.load(recalled, at(recalled))
	p.do("mul", dReset, dRecalled, recalled)
	p.do("mul", reset, reset, dReset)
	p.do("sub", dReset, dReset, reset)
	p.store(dReset, at(dReset))
}
