package learned_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"testing"

	"hamelin/agents/learned"
	"hamelin/agents/nn"
	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/vector"
)

// actionChecker fails a test if a match's policies take an action outside the game's space.
type actionChecker struct {
	t     *testing.T
	roles []envs.Role
}

func (actionChecker) Started(*vector.Match) {}
func (actionChecker) Ticked(bool)           {}
func (actionChecker) Stopped()              {}

func (c actionChecker) Acted(role int, actions []float64) {
	if !c.roles[role].Action.ContainsAll(actions) {
		c.t.Fatalf("role %s takes the actions %v", c.roles[role].Name, actions)
	}
}

func playChecked(t *testing.T, match *vector.Match, ticks int) {
	match.Observer = actionChecker{t, match.Setup.Spec.Roles}
	for range ticks {
		match.Tick()
	}
}

// withMetadata changes some entries of a checkpoint's file, and removes its checksum.
func withMetadata(file []byte, changes map[string]string) []byte {
	end := 8 + binary.LittleEndian.Uint64(file)
	var header map[string]map[string]any
	must(0, json.Unmarshal(file[8:end], &header))
	metadata := header["__metadata__"]
	delete(metadata, "crc32")
	for key, value := range changes {
		metadata[key] = value
	}
	text := must(json.Marshal(header))
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, file[end:])
}

// FuzzMetadata changes the entries that say how a checkpoint plays, in each view that
// takes a network. The checkpoint must be refused, or play legal actions.
func FuzzMetadata(f *testing.F) {
	small := map[string]envs.Params{
		"pipers":     {"rats": 5},
		"chemotaxis": {"size": 6, "period": 1},
		"rescue":     {"map": "town", "civilians": 2, "brigades": 1, "police": 1, "ambulances": 1},
	}
	var games []string
	var files [][]byte
	for _, game := range slices.Sorted(maps.Keys(small)) {
		plain := configure(game, small[game])
		for _, view := range plain.Game.Views {
			setup := must(plain.With(envs.Params{"view": view.Name}))
			if setup.Views[0].DType != envs.Float32s {
				continue
			}
			c, which := untrained(setup, nn.NoCore), uint8(len(files))
			games, files = append(games, game), append(files, c.Encode())
			version, hold := strconv.Itoa(c.ViewVersion), strconv.Itoa(c.Hold)
			f.Add(which, c.View, version, string(must(json.Marshal(c.ViewParams))), hold, "")
			f.Add(which, c.View, version, "", "3", "true")
			for _, param := range plain.Game.AllParams() {
				if param.Views == nil && param.Name != envs.HoldParam {
					continue
				}
				for _, value := range []any{nil, param.Min, param.Max} {
					f.Add(which, c.View, version, string(must(json.Marshal(envs.Params{param.Name: value}))), hold, "")
				}
			}
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, view, version, params, hold, blind string) {
		i := int(which) % len(files)
		changes := map[string]string{"view": view, "view_version": version, "view_params": params, "hold": hold, "blind": blind}
		c, err := learned.Decode(withMetadata(files[i], changes))
		if err != nil {
			return
		}
		setup := configure(games[i], small[games[i]]) // A setup keeps every view that it has opened.
		ready, err := envs.JointPolicy{ForRole: c.PolicyFactory(learned.Sample)}.ForRoles(setup)
		if errors.Is(err, learned.ErrDoesNotFit) {
			return
		}
		match := vector.NewMatch(setup, must(ready, err))
		match.Reset(1)
		playChecked(t, match, 6)
	})
}

// FuzzSavedState replaces the saved state of a policy with a core, which no shipped policy
// has. What loads must save as the same bytes, and play legal actions.
func FuzzSavedState(f *testing.F) {
	var matches []*vector.Match
	var lastRoles []envs.Policy
	for _, name := range slices.Sorted(maps.Keys(withMemory)) {
		for _, choice := range []learned.Choice{learned.Sample, learned.Likeliest} {
			setup := withMemory[name]
			ready := must(envs.JointPolicy{ForRole: untrained(setup, nn.GRU).PolicyFactory(choice)}.ForRoles(setup))
			last := ready[len(ready)-1]
			newPolicy := last.New
			last.New = func(input any) envs.Policy {
				policy := newPolicy(input)
				lastRoles = append(lastRoles, policy)
				return policy
			}
			match, which := vector.NewMatch(setup, ready), len(matches)
			matches = append(matches, match)
			for _, ticks := range []int{1, 20} {
				match.PlayUntil(1, func() bool { return match.Ticks() == ticks })
				f.Add(uint8(which), saved(lastRoles[which]))
			}
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, state []byte) {
		i := int(which) % len(matches)
		match, policy := matches[i], lastRoles[i]
		match.Reset(1)
		playChecked(t, match, 4)
		c := codec.NewDecoder(state)
		policy.Codec(c)
		if _, err := c.Close(); err != nil {
			return
		}
		if !bytes.Equal(saved(policy), state) {
			t.Fatal("the state changed as it loaded")
		}
		playChecked(t, match, 20)
	})
}
