package main

// flagBuildings emits a pass over a Fire's buildings, whose body returns their flags.
func flagBuildings(f pointer, body func(at func(column pointer) vector) (flags vector)) {
	flags, index := f.follow("flags"), zero64()
	forEach(flags, f.length("flags"), func() {
		flagged := body(func(p pointer) vector { return p.index(index) })
		asm.MOVB(signBits(flagged).As8(), flags.offset(0))
		asm.ADDQ(imm(lanes), index)
	})
}

func drifted() {
	f := pointerArgument("f")
	temperature, propagated := f.follow("temperature"), f.follow("propagated")
	threshold := load(float(fire.float("drift") * fire.float("drift")))
	flagBuildings(f, func(at func(pointer) vector) vector {
		change := sub(at(temperature), at(propagated))
		return greater(mul(change, change), threshold)
	})
}

func exchange() {
	f := pointerArgument("f")
	temperature, heat, model := f.follow("temperature"), f.follow("heat"), f.follow("Model")
	convection, emission := model.follow("convection"), model.follow("emission")
	capacity, perCapacity := model.follow("capacity"), model.follow("perCapacity")
	constant := func(name string) vector { return load(float(fire.float(name))) }
	ambient, ignition, zeroCelsius := constant("Ambient"), constant("Ignition"), constant("zeroCelsius")
	flagBuildings(f, func(at func(pointer) vector) vector {
		t := load(at(temperature))
		kelvin := add(t, zeroCelsius)
		squared := mul(kelvin, kelvin)
		radiated := minimum(mul(mul(squared, squared), at(emission)), mul(t, at(capacity)))
		lost := add(mul(radiated, at(perCapacity)), mul(sub(t, ambient), at(convection)))
		t = add(t, sub(at(heat), lost))
		set(at(temperature), t)
		return atLeast(t, ignition)
	})
}
