// Package fire is the 2004 fire model of ResQ Freiburg, with its air grid
// replaced by that grid's steady state. It uses no random numbers.
//
// Every product is converted before it is added, so that no processor fuses the
// two and all give the same bits.
package fire

import (
	"runtime"
	"slices"
	"sync"

	"hamelin/envs/rescue/city"
)

// Temperatures, in °C.
const (
	Ambient  = 20
	Ignition = 47
	kindled  = 70.5
)

// zeroCelsius is in kelvin.
const zeroCelsius = 273

// Quench is the heat that a litre of water takes from a burning building.
const Quench = 135

// minShare is the least share of heat for which two buildings are coupled.
const minShare = 0.002

// Model holds a city's constants. It is read-only, and shared by all its games.
type Model struct {
	capacity, fuel []float32
	// perCapacity is 1/capacity, convection how closely a building follows the air
	// around it, and emission its radiation per K⁴.
	perCapacity, convection, emission []float32
	// couplings lists the buildings that each one heats.
	couplings [][]coupling
	// coldHeat is what each building receives while all are at Ambient.
	coldHeat []float32
}

// coupling is the degrees that one building gains for each unit of another's
// warmth and radiation.
type coupling struct {
	to             int32
	air, radiation float32
}

// Capacity returns the heat that warms a building by one degree.
func Capacity(b *city.Building) float32 {
	return float32(b.Volume() * [...]float64{1.1, 1.0, 1.5}[b.Material])
}

// NewModel works out how a city's buildings heat each other.
func NewModel(c *city.City) *Model {
	floats := func() []float32 { return make([]float32, padded(len(c.Buildings))) }
	m := &Model{capacity: floats(), fuel: floats(), perCapacity: floats(), convection: floats(), emission: floats(), coldHeat: floats()}
	for i := range c.Buildings {
		b := &c.Buildings[i]
		capacity, wallArea := Capacity(b), 3*city.Perimeter(b.Outline)/1000
		m.capacity[i], m.fuel[i] = capacity, float32(b.Volume()*[...]float64{1200, 800, 350}[b.Material])
		m.perCapacity[i], m.convection[i], m.emission[i] = 1/capacity, min(1, 400/capacity), float32(5.29e-10*wallArea)
	}
	m.couplings = couple(c)
	all := slices.Concat(m.couplings...)
	for from, shares := range m.couplings {
		m.couplings[from], all = all[:len(shares)], all[len(shares):]
		for i, share := range shares {
			degrees := coupling{share.to, share.air * m.convection[share.to], share.radiation * m.perCapacity[share.to]}
			m.couplings[from][i] = degrees
			m.coldHeat[share.to] += degrees.gain(0, m.radiation(from, Ambient))
		}
	}
	return m
}

func (m *Model) radiation(building int, temperature float32) float32 {
	return radiated(temperature, m.emission[building], m.capacity[building])
}

func radiated(temperature, emission, capacity float32) float32 {
	kelvin := temperature + zeroCelsius
	squared := kelvin * kelvin
	if radiation, all := emission*(squared*squared), temperature*capacity; radiation < all {
		return float32(radiation)
	}
	return float32(temperature * capacity)
}

func (c coupling) gain(warmth, radiation float32) float32 {
	return float32(c.air*warmth) + float32(c.radiation*radiation)
}

// couple returns couplings that hold the rules' shares of air and radiation.
func couple(c *city.City) [][]coupling {
	var walls *wallGrid
	var air *airGrid
	var group sync.WaitGroup
	group.Go(func() { walls = newWallGrid(c) })
	air = newAirGrid(c)
	group.Wait()

	couplings := make([][]coupling, len(c.Buildings))
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() {
			aired, radiated := make([]float32, len(couplings)), make([]float32, len(couplings))
			var scratch []float32
			var found []coupling
			for from := worker; from < len(couplings); from += workers {
				scratch = air.shares(from, aired, scratch)
				walls.shares(from, radiated)
				found = found[:0]
				for to := range couplings {
					if aired[to] >= minShare || radiated[to] >= minShare {
						found = append(found, coupling{int32(to), aired[to], radiated[to]})
					}
				}
				couplings[from] = slices.Clone(found)
				clear(aired)
				clear(radiated)
			}
		})
	}
	group.Wait()
	return couplings
}
