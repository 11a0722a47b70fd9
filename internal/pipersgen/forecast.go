package main

// hear writes a row of bits for each probe, a byte for each block of tracks.
func hear() {
	emit("MOVQ probes_base+24(FP), SI")
	emit("MOVQ probes_len+32(FP), DX")
	emit("MOVQ rows_base+48(FP), R8")
	emit("MOVQ rowBytes+72(FP), R9")
	repeat("JNE", func() {
		field := func(name string) vector { return broadcast(at("probe_%s(SI)", name)) }
		time, x, y, reach2 := field("time"), field("x"), field("y"), field("reach2")
		emit("MOVQ blocks_base+0(FP), BX")
		emit("XORL CX, CX")
		repeat("JLT", func() {
			wave := func(start, rate string) vector {
				phase := add(mul(time, at("trackBlock_%s(BX)", rate)), at("trackBlock_%s(BX)", start))
				return abs(sub(phase, op("VROUNDPS $8,", phase)))
			}
			wayX, wayY := sub(wave("x", "strideX"), x), sub(wave("y", "strideY"), y)
			near := and(less(square(wayX, add(wayY, wayY)), reach2), greater(time, "trackBlock_absentUntil(BX)"))
			emit("VMOVMSKPS %s, AX", near)
			emit("MOVB AX, (R8)(CX*1)")
			emit("ADDQ $trackBlock__size, BX")
			emit("INCQ CX")
			emit("CMPQ CX, blocks_len+8(FP)")
		})
		emit("ADDQ R9, R8")
		emit("ADDQ $probe__size, SI")
		emit("DECQ DX")
	})
}
