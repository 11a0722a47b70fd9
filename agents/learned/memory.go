package learned

import (
	"unsafe"

	"hamelin/envs"
	"hamelin/envs/codec"
)

// memoryVersion is that of the saved state of a policy with a core. One without saves
// only its generator, which is version 1.
const memoryVersion = 2

// memory holds a core's state for each agent of one role in one env.
type memory struct {
	roster envs.RosterView
	size   int
	// By slot: the AgentNumber of the agent whose state it is, and that state.
	numbers []int32
	states  []float32
}

func memoryBytes(size, slots int) int { return int(unsafe.Sizeof(memory{})) + 4*slots*(1+size) }

func (m *memory) forget() { m.numbers, m.states = m.numbers[:0], m.states[:0] }

func (m *memory) state(slot int32) []float32 { return m.states[int(slot)*m.size:][:m.size] }

// admit returns the slots that decide now, having given each newcomer a state of zeros.
func (m *memory) admit() []int32 {
	slots := m.roster.Deciding()
	for _, slot := range slots {
		if more := int(slot) + 1 - len(m.numbers); more > 0 {
			m.numbers = append(m.numbers, make([]int32, more)...)
			m.states = append(m.states, make([]float32, more*m.size)...)
		}
		if number := m.roster.AgentNumber(slot); number != m.numbers[slot] {
			m.numbers[slot] = number
			clear(m.state(slot))
		}
	}
	return slots
}

func (m *memory) codec(c *codec.Codec) {
	codec.Slice(c, &m.numbers)
	codec.Slice(c, &m.states)
	c.Require(len(m.states) == len(m.numbers)*m.size, "a policy's memory is not as wide as its core")
}
