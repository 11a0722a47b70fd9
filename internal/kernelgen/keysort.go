package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// These kernels are bitonic networks. They hold four keys in a vector, and compare them as float64.

func loadBlock(p pointer) (keys []vector) {
	for at := 0; at < p.size(); at += vectorBytes {
		keys = append(keys, load(p.offset(at)))
	}
	return keys
}

func storeBlock(p pointer, keys []vector) {
	for i, v := range keys {
		set(p.offset(i*vectorBytes), v)
	}
}

func orderKeys(a, b vector) (smaller, larger vector) { return binary(x86.VMINPD)(a, b), max64(a, b) }

// swapHalves returns the low halves of two vectors, and their high halves.
func swapHalves(a, b vector) (lows, highs vector) {
	return apply(x86.VPERM2F128, operand.U8(0x20), b, a), apply(x86.VPERM2F128, operand.U8(0x31), b, a)
}

func zipKeys(a, b vector) (evens, odds vector) { return zipLow64(a, b), zipHigh64(a, b) }

// mergeKeys merges the two sorted halves of a list.
func mergeKeys(keys []vector) {
	second := keys[len(keys)/2:]
	slices.Reverse(second)
	for i, v := range second {
		second[i] = apply(x86.VPERMPD, operand.U8(0x1b), v)
	}
	for gap := len(keys) / 2; gap > 0; gap /= 2 {
		for i := range keys {
			if i&gap == 0 {
				keys[i], keys[i+gap] = orderKeys(keys[i], keys[i+gap])
			}
		}
	}
	// The last two stages lie within the vectors, and take two of them at a time.
	for i := 0; i < len(keys); i += 2 {
		a, b := orderKeys(swapHalves(keys[i], keys[i+1]))
		a, b = orderKeys(zipKeys(a, b))
		keys[i], keys[i+1] = swapHalves(zipKeys(a, b))
	}
}

// sortBlock sorts the columns of four vectors, turns them into rows, and merges those.
func sortBlock() {
	p := pointerArgument("keys")
	keys := loadBlock(p)
	for _, pair := range [][2]int{{0, 1}, {2, 3}, {0, 2}, {1, 3}, {1, 2}} {
		keys[pair[0]], keys[pair[1]] = orderKeys(keys[pair[0]], keys[pair[1]])
	}
	keys[0], keys[1] = zipKeys(keys[0], keys[1])
	keys[2], keys[3] = zipKeys(keys[2], keys[3])
	keys[0], keys[2] = swapHalves(keys[0], keys[2])
	keys[1], keys[3] = swapHalves(keys[1], keys[3])
	mergeKeys(keys[:2])
	mergeKeys(keys[2:])
	mergeKeys(keys)
	storeBlock(p, keys)
}

func mergeBlocks() {
	lower, upper := pointerArgument("lower"), pointerArgument("upper")
	keys := append(loadBlock(lower), loadBlock(upper)...)
	mergeKeys(keys)
	storeBlock(lower, keys[:len(keys)/2])
	storeBlock(upper, keys[len(keys)/2:])
}
