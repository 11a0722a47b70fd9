package learned

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"hamelin/agents/nn"
	"hamelin/envs"
)

const (
	formatName    = "hamelin-policy"
	formatVersion = 2
	maxHold       = 1 << 20
	// unnamedView is that of a file which names none, as in format version 1.
	unnamedView   = "compact"
	viewParamsKey = "view_params"
)

// Checkpoint is a policy for one or more roles of a game.
type Checkpoint struct {
	Game string
	// View and ViewVersion name what the networks observe and how they act. The
	// rules' version does not matter to them.
	View        string
	ViewVersion int
	// ViewParams holds the view's own parameters, as they were in training. One that it
	// leaves out follows the game being played.
	ViewParams envs.Params
	// Hold is the number of ticks for which each action stood in training.
	Hold int
	// Blind says that the networks observe only the clock: see BlindView.
	Blind bool
	// Networks holds a network for each role that the policy plays.
	Networks map[string]*nn.Network
	// Extras holds what only training needs, such as an optimiser's moments.
	Extras map[string]*nn.Network
	// Notes is further metadata, such as the command that trained the policy.
	Notes map[string]string

	scratch sync.Map // a pool for each scratchKey
}

// Roles lists the roles that the policy plays.
func (c *Checkpoint) Roles() []string { return slices.Sorted(maps.Keys(c.Networks)) }

// Encode returns the checkpoint as a safetensors file.
func (c *Checkpoint) Encode() []byte {
	f := safetensors{tensors: map[string]tensor{}, metadata: map[string]string{}}
	for key, note := range c.Notes {
		// JSON would replace such bytes after the checksum was taken.
		f.metadata[key] = strings.ToValidUTF8(note, "\ufffd")
	}
	maps.Copy(f.metadata, map[string]string{
		"format": formatName, "format_version": strconv.Itoa(formatVersion),
		"game": c.Game, "view": c.View, "view_version": strconv.Itoa(c.ViewVersion), "hold": strconv.Itoa(c.Hold),
		"roles": strings.Join(c.Roles(), ","),
	})
	if c.Blind {
		f.metadata["blind"] = "true"
	}
	if len(c.ViewParams) > 0 {
		params, _ := json.Marshal(c.ViewParams.Printable()) // Printable values always encode.
		f.metadata[viewParamsKey] = string(params)
	}
	for _, networks := range []map[string]*nn.Network{c.Networks, c.Extras} {
		for name, network := range networks {
			f.put(name, network)
		}
	}
	return f.encode()
}

// torchShape is the shape of a torch.nn.Linear's weight or bias, the transpose of ours.
func torchShape(s nn.Shape) []int {
	if s.Bias {
		return []int{s.Out}
	}
	return []int{s.Out, s.In}
}

const layoutPrefix = "network."

func (f safetensors) put(name string, network *nn.Network) {
	layout, _ := json.Marshal(network.Layout) // A checked layout always encodes.
	f.metadata[layoutPrefix+name] = string(layout)
	matrices := network.Matrices(network.Weights)
	for _, s := range network.Shapes() {
		m, data := matrices[s.Name], make([]byte, 4*s.In*s.Out)
		for i := range s.In {
			for j, v := range m.Row(i) {
				binary.LittleEndian.PutUint32(data[4*(j*s.In+i):], math.Float32bits(v))
			}
		}
		f.tensors[name+"."+s.Name] = tensor{Shape: torchShape(s), data: data}
	}
}

// take removes a network from the file.
func (f safetensors) take(name string) (*nn.Network, error) {
	var layout nn.Layout
	if err := json.Unmarshal([]byte(f.metadata[layoutPrefix+name]), &layout); err != nil {
		return nil, fmt.Errorf("its layout is missing or damaged: %w", err)
	}
	if err := layout.Check(); err != nil {
		return nil, err
	}
	// All the shapes are checked first, so that the file's own size bounds what is allocated.
	for _, s := range layout.Shapes() {
		t, ok := f.tensors[name+"."+s.Name]
		if !ok {
			return nil, fmt.Errorf("tensor %s is missing", s.Name)
		}
		if !slices.Equal(t.Shape, torchShape(s)) || len(t.data) != 4*s.In*s.Out {
			return nil, fmt.Errorf("tensor %s has shape %.80s in %d bytes, and its layout needs %v", s.Name, fmt.Sprint(t.Shape), len(t.data), torchShape(s))
		}
	}
	network := nn.New(layout)
	matrices := network.Matrices(network.Weights)
	for _, s := range layout.Shapes() {
		m, data := matrices[s.Name], f.tensors[name+"."+s.Name].data
		for i := range s.In {
			for j := range s.Out {
				v := math.Float32frombits(binary.LittleEndian.Uint32(data[4*(j*s.In+i):]))
				if !(math.Abs(float64(v)) <= math.MaxFloat32) {
					return nil, fmt.Errorf("tensor %s holds %v", s.Name, v)
				}
				m.Row(i)[j] = v
			}
		}
		delete(f.tensors, name+"."+s.Name)
	}
	delete(f.metadata, layoutPrefix+name)
	return network, nil
}

// Decode reads a checkpoint of any format version, or says what is wrong with it.
func Decode(data []byte) (*Checkpoint, error) {
	c, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	return c, nil
}

func decode(data []byte) (*Checkpoint, error) {
	f, err := decodeSafetensors(data)
	if err != nil {
		return nil, err
	}
	pop := func(key string) string {
		value := f.metadata[key]
		delete(f.metadata, key)
		return value
	}
	if pop("format") != formatName {
		return nil, fmt.Errorf("its metadata lacks format=%s, so it is not a policy for Hamelin", formatName)
	}
	version := pop("format_version")
	if n, err := strconv.Atoi(version); err != nil || n < 1 || n > formatVersion {
		return nil, fmt.Errorf("it has format version %.20q, and this Hamelin reads 1 to %d", version, formatVersion)
	}
	c := &Checkpoint{
		Game: pop("game"), View: cmp.Or(pop("view"), unnamedView), Blind: pop("blind") == "true",
		Networks: map[string]*nn.Network{}, Extras: map[string]*nn.Network{},
	}
	if c.ViewVersion, err = strconv.Atoi(pop("view_version")); err != nil {
		return nil, errors.New("its view_version is not a whole number")
	}
	if err := json.Unmarshal([]byte(cmp.Or(pop(viewParamsKey), "null")), &c.ViewParams); err != nil {
		return nil, fmt.Errorf("its %s is not a JSON object", viewParamsKey)
	}
	if c.Hold, err = strconv.Atoi(pop("hold")); err != nil || c.Hold < 1 || c.Hold > maxHold {
		return nil, fmt.Errorf("its hold is not a whole number from 1 to %d", maxHold)
	}
	for role := range strings.SplitSeq(pop("roles"), ",") {
		if c.Networks[role], err = f.take(role); err != nil {
			return nil, fmt.Errorf("role %.80q: %w", role, err)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(f.metadata)) {
		if name, ok := strings.CutPrefix(key, layoutPrefix); ok {
			if c.Extras[name], err = f.take(name); err != nil {
				return nil, fmt.Errorf("network %.80q: %w", name, err)
			}
		}
	}
	if len(f.tensors) > 0 {
		return nil, fmt.Errorf("tensor %.80q belongs to none of its networks", slices.Min(slices.Collect(maps.Keys(f.tensors))))
	}
	delete(f.metadata, checksumKey)
	c.Notes = f.metadata
	return c, nil
}
