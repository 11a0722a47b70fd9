package main

import (
	"fmt"
	"log"
	"regexp"
	"slices"
	"strings"
)

// A vector is an operand: 32 bytes of memory, or a virtual register such as
// Y{7}, which kernel replaces by a real one.
type vector string

var virtual = regexp.MustCompile(`\{\d+\}`)

func (v vector) inRegister() bool { return virtual.MatchString(string(v)) }

// low returns the first half of a register.
func (v vector) low() vector { return "X" + v[1:] }

var (
	text      strings.Builder // the finished kernels
	constants [][8]uint32

	// The kernel being written.
	lines            []string
	loops            [][2]int
	registers, slots int
)

func emit(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }

func at(format string, args ...any) vector { return vector(fmt.Sprintf(format, args...)) }

// op emits an instruction whose result goes to a new register.
func op(name string, operands ...vector) vector {
	registers++
	result := at("Y{%d}", registers)
	for _, operand := range operands {
		name += " " + string(operand) + ","
	}
	emit("%s %s", name, result)
	return result
}

// halfOp is op for an instruction that writes half a register.
func halfOp(name string, operands ...vector) vector {
	result := op(name, operands...)
	redirect(result, result.low())
	return result
}

// redirect makes the last instruction write to another register.
func redirect(result, to vector) {
	last, found := strings.CutSuffix(lines[len(lines)-1], string(result))
	if !found {
		log.Fatalf("%s is not the latest result", result)
	}
	lines[len(lines)-1] = last + string(to)
}

func load(v vector) vector {
	if v.inRegister() {
		return v
	}
	return op("VMOVUPS", v)
}

// set overwrites a place in memory, or a register with the latest result.
func set(place, v vector) {
	if place.inRegister() {
		redirect(v, place)
	} else {
		emit("VMOVUPS %s, %s", load(v), place)
	}
}

// spill keeps a vector on the stack, where its lanes can also be read singly.
func spill(v vector) vector {
	slot := at("%d(R13)", 32*slots)
	slots++
	set(slot, v)
	return slot
}

// lane addresses four bytes of a vector in memory.
func lane(v vector, i int) vector { return at("%d+%s", 4*i, v) }

func constant(words [8]uint32) vector {
	if !slices.Contains(constants, words) {
		constants = append(constants, words)
	}
	return at("constants<>+%d(SB)", 32*slices.Index(constants, words))
}

// repeat emits a loop. The body ends by setting the flags for the jump back.
func repeat(jump string, body func()) {
	start := len(lines)
	emit("loop%d:", start)
	body()
	emit("%s loop%d", jump, start)
	loops = append(loops, [2]int{start, len(lines)})
}

// unless emits a body that is skipped if the jump is taken.
func unless(jump string, body func()) {
	start := len(lines)
	emit("%s skip%d", jump, start)
	body()
	emit("skip%d:", start)
}

// pipeline emits a loop that does one item's early stage and then the late stage
// of the item before, so that the processor need not wait for a long chain of
// results. CX counts the items in steps of eight, up to end, and is one item
// ahead in the late stage. The stages talk through handOver, which swaps two
// buffers in R14 and R15.
func pipeline(end string, early func(handOver func(vector) vector), late func()) {
	const bufferSlots = 6
	emit("LEAQ %d(R13), R14", 32*slots)
	emit("LEAQ %d(R13), R15", 32*(slots+bufferSlots))
	slots += 2 * bufferSlots
	used := 0
	handOver := func(v vector) vector {
		set(at("%d(R14)", 32*used), v)
		used++
		return at("%d(R15)", 32*(used-1))
	}
	emit("XORL CX, CX")
	repeat("JLE", func() {
		emit("CMPQ CX, %s", end)
		unless("JEQ", func() { early(handOver) })
		emit("TESTQ CX, CX")
		unless("JEQ", late)
		emit("XCHGQ R14, R15")
		emit("ADDQ $8, CX")
		emit("CMPQ CX, %s", end)
	})
}

// kernel writes one function. R13 points at its spilled vectors.
func kernel(name string, argumentBytes int, body func()) {
	lines, loops, registers, slots = nil, nil, 0, 0
	body()
	emit("VZEROUPPER")
	emit("RET")
	allocate(name)
	if slots == 0 {
		fmt.Fprintf(&text, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, argumentBytes)
	} else {
		fmt.Fprintf(&text, "\nTEXT ·%s(SB), 0, $%d-%d\n\tLEAQ 31(SP), R13\n\tANDQ $-32, R13\n", name, 32*slots+32, argumentBytes)
	}
	for _, line := range lines {
		if !strings.HasSuffix(line, ":") {
			text.WriteByte('\t')
		}
		text.WriteString(line + "\n")
	}
}

// allocate gives each virtual register a real one from its first line to its
// last, or to the end of a loop that it was made before.
func allocate(kernel string) {
	first, last := map[string]int{}, map[string]int{}
	for i, line := range lines {
		for _, name := range virtual.FindAllString(line, -1) {
			if _, seen := first[name]; !seen {
				first[name] = i
			}
			last[name] = i
		}
	}
	for _, loop := range loops {
		for name := range first {
			if first[name] < loop[0] && last[name] > loop[0] {
				last[name] = max(last[name], loop[1])
			}
		}
	}
	var busyUntil [16]int
	assigned := map[string]string{}
	for i, line := range lines {
		lines[i] = virtual.ReplaceAllStringFunc(line, func(name string) string {
			if assigned[name] == "" {
				free := slices.IndexFunc(busyUntil[:], func(until int) bool { return until <= i })
				if free < 0 {
					log.Fatalf("%s is out of registers at: %s", kernel, line)
				}
				assigned[name], busyUntil[free] = fmt.Sprint(free), last[name]
			}
			return assigned[name]
		})
	}
}

func assembly() []byte {
	out := []byte("// Code generated by internal/pipersgen. DO NOT EDIT.\n\n#include \"go_asm.h\"\n#include \"textflag.h\"\n" + text.String() + "\n")
	for i, words := range constants {
		for k := 0; k < 8; k += 2 {
			out = fmt.Appendf(out, "DATA constants<>+%d(SB)/8, $0x%08x%08x\n", 32*i+4*k, words[k+1], words[k])
		}
	}
	return fmt.Appendf(out, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 32*len(constants))
}
