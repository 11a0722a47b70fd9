//go:build !amd64

package fire

func (f *Fire) drifted() { f.driftedPortable() }

func (f *Fire) exchange() { f.exchangePortable() }
