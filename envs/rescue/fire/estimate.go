package fire

// Estimate is one burning building's hidden state, as an agent may work it out from the
// fire's age.
type Estimate struct {
	Temperature float32
	// Fuel is the share that is left.
	Fuel float32
}

// Advance returns the estimate a cycle later, given the water that the fire got and the degrees
// that it gained from others. The result may be too cool to burn.
func (m *Model) Advance(building int16, e Estimate, litres int, degrees float32) Estimate {
	burnt := float32(min(e.Fuel, max(0.005, 0.0002*e.Temperature*e.Fuel)))
	heat := float32(burnt*m.fuel[building]) - float32(litres*Quench) - m.radiation(int(building), e.Temperature)
	cooling := float32((1 - ownAir) * m.convection[building] * (e.Temperature - Ambient))
	return Estimate{e.Temperature + float32(heat*m.perCapacity[building]) - cooling + degrees, e.Fuel - burnt}
}

// Litres returns the water that would put the fire out at once.
func (m *Model) Litres(building int16, e Estimate) int {
	return int((e.Temperature - (Ambient+Ignition)/2) * m.capacity[building] / Quench)
}

// Heating visits the buildings that one heats at a temperature, with the degrees that each gains in a cycle.
func (m *Model) Heating(building int16, temperature float32, visit func(other int16, degrees float32)) {
	radiation := m.radiation(int(building), temperature) - m.radiation(int(building), Ambient)
	for _, c := range m.couplings[building] {
		if c.to != int32(building) {
			visit(int16(c.to), c.gain(temperature-Ambient, radiation))
		}
	}
}

// Warm returns the temperature, a cycle later, of a building that does not burn and gains
// some degrees from others.
func (m *Model) Warm(building int16, temperature, degrees float32) float32 {
	radiation := m.radiation(int(building), temperature) - m.radiation(int(building), Ambient)
	cooling := float32((1 - ownAir) * m.convection[building] * (temperature - Ambient))
	return temperature - float32(radiation*m.perCapacity[building]) - cooling + degrees
}

// ownAir is about the share of a building's warmth that the air around it gives back.
const ownAir = 0.67
