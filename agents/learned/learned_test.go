package learned

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"hamelin/agents/nn"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

var (
	//go:embed testdata/relay-v1.safetensors
	fixtureV1 []byte
	//go:embed testdata/relay-v2.safetensors
	fixture []byte
	// This one has every kind of encoder, core and head, and what probe found when it was written.
	//go:embed testdata/networks-v2.safetensors
	networksFixture []byte
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The two fixtures hold the same policy.
func TestEveryFormatVersionEncodesAsTheNewest(t *testing.T) {
	for _, file := range [][]byte{fixtureV1, fixture} {
		if !bytes.Equal(must(Decode(file)).Encode(), fixture) {
			t.Error("the bytes changed")
		}
	}
}

func TestItPlaysThroughItsOwnViewUnderNewerRules(t *testing.T) {
	game := *envtest.Relay
	game.Version++
	game.Views = []*envs.View{game.Views[1], game.Views[0]}
	setup := must(game.Configure(envs.Params{"goal": 6, "view": "full"}))
	for _, choice := range []Choice{Sample, Likeliest} {
		m := vector.NewMatch(setup, must(envs.JointPolicy{ForRole: must(Decode(fixtureV1)).PolicyFactory(choice)}.ForRoles(setup)))
		if outcome := m.Play(1); outcome.Score != 6 {
			t.Errorf("likeliest=%v took %v turns, want 6", choice, outcome.Score)
		}
	}
}

// PyTorch wrote this file, with its own outputs for some observations in the metadata.
func TestTheLogitsAreThoseOfPyTorch(t *testing.T) {
	c := must(Decode(must(os.ReadFile("testdata/torch-v1.safetensors"))))
	var observations, outputs [][]float32
	err := errors.Join(json.Unmarshal([]byte(c.Notes["observations"]), &observations), json.Unmarshal([]byte(c.Notes["outputs"]), &outputs))
	if err != nil {
		t.Fatal(err)
	}
	actor := nn.NewActor(c.Networks["nurse"])
	for _, observation := range observations {
		actor.Add(nn.Input{Observation: observation})
	}
	actor.Run()
	for i, want := range outputs {
		got := append(slices.Clone(actor.Logits(i)), actor.Value(i))
		if !nearlyEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

// probe returns what each small network makes of a fixed sequence.
func probe(c *Checkpoint) map[string][]float32 {
	outputs := map[string][]float32{}
	for _, networks := range []map[string]*nn.Network{c.Networks, c.Extras} {
		for name, network := range networks {
			if network.Inputs > 1000 || network.Logits() > 1000 {
				continue
			}
			actor, action := nn.NewActor(network), make([]float64, len(network.Parts))
			for step := range 3 {
				observation := make([]float32, network.Inputs)
				for i := range observation {
					observation[i] = float32((i*i+step)%5) / 4
				}
				actor.Add(nn.Input{Observation: observation})
				actor.Run()
				outputs[name] = append(append(outputs[name], actor.Logits(step)...), actor.Value(step), actor.LogProb(step, action))
			}
		}
	}
	return outputs
}

func TestEveryKindOfNetworkKeepsItsOutputsAndItsBytes(t *testing.T) {
	c := must(Decode(networksFixture))
	var want map[string][]float32
	if err := json.Unmarshal([]byte(c.Notes["outputs"]), &want); err != nil {
		t.Fatal(err)
	}
	if got := probe(c); !maps.EqualFunc(got, want, nearlyEqual) {
		t.Errorf("got %v, want %v", got, want)
	}
	if !bytes.Equal(c.Encode(), networksFixture) {
		t.Error("the bytes changed")
	}
}

func nearlyEqual(a, b []float32) bool {
	return slices.EqualFunc(a, b, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 })
}

func TestItMeetsThePolicyContract(t *testing.T) {
	c := must(Decode(fixture))
	clear(c.Networks["runner"].Weights) // so that it depends on its generator
	envtest.Check(t, envtest.Relay, nil, map[string]envs.PolicyFactory{
		"greedy": envtest.RelayPolicies["greedy"], "learned": c.PolicyFactory(Sample),
	})
}

func TestANoteThatIsNotUTF8LeavesItReadable(t *testing.T) {
	c := must(Decode(fixture))
	c.Notes["command"] = "hamelin train relay --out caf\xe9"
	if _, err := Decode(c.Encode()); err != nil {
		t.Error(err)
	}
}

func TestItKeepsItsHoldAndItsViewsParameters(t *testing.T) {
	c := must(Decode(fixture))
	c.Hold, c.ViewParams = 7, envs.Params{"rows": 3, "range": math.Inf(1), "default": nil}
	want := envs.Params{"rows": 3.0, "range": "inf", "default": nil}
	if got := must(Decode(c.Encode())); got.Hold != 7 || !maps.Equal(got.ViewParams, want) {
		t.Errorf("the hold is %d, and the view's parameters are %v", got.Hold, got.ViewParams)
	}
}

func TestOneThatDoesNotFitIsRefusedWithTheReason(t *testing.T) {
	setup := must(envtest.Relay.Configure(nil))
	for want, change := range map[string]func(*Checkpoint){
		`plays "chess", not relay`:    func(c *Checkpoint) { c.Game = "chess" },
		`unknown view "grid"`:         func(c *Checkpoint) { c.View = "grid" },
		"float32 observations":        func(c *Checkpoint) { c.View = "full" },
		"trained on version 9":        func(c *Checkpoint) { c.ViewVersion = 9 },
		`plays "starter", not runner`: func(c *Checkpoint) { delete(c.Networks, "runner") },
		"goal has no effect":          func(c *Checkpoint) { c.ViewParams = envs.Params{"goal": 5} },
		"roles of relay take turns":   func(c *Checkpoint) { c.Hold = 2 },
		"takes 1 inputs":              func(c *Checkpoint) { c.Networks["runner"] = c.Networks["starter"] },
	} {
		c := must(Decode(fixture))
		change(c)
		if _, err := c.PolicyFactory(Sample)(setup, 1); !errors.Is(err, ErrDoesNotFit) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMalformedOneIsRefusedWithTheReason(t *testing.T) {
	const bias = "runner.head.bias"
	for want, change := range map[string]func(safetensors){
		"not a policy":     func(f safetensors) { delete(f.metadata, "format") },
		`version "3"`:      func(f safetensors) { f.metadata["format_version"] = "3" },
		"hold":             func(f safetensors) { f.metadata["hold"] = "0" },
		"2048 wide":        func(f safetensors) { f.metadata["network.runner"] = `{"inputs":1,"hidden":[999999999]}` },
		"bias is missing":  func(f safetensors) { delete(f.tensors, bias) },
		"layout needs [2]": func(f safetensors) { f.tensors[bias] = tensor{Shape: []int{1}, data: make([]byte, 4)} },
		"holds NaN":        func(f safetensors) { copy(f.tensors[bias].data, []byte{1, 1, 0xff, 0x7f}) },
		"belongs to none":  func(f safetensors) { f.tensors["stray"] = tensor{} },
	} {
		f := must(decodeSafetensors(slices.Clone(fixture)))
		change(f)
		if _, err := Decode(f.encode()); !errors.Is(err, ErrUnreadable) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestADamagedOneNeverLoadsAsAnotherPolicy(t *testing.T) {
	for i := 0; i < len(fixture); i += 3 {
		if _, err := Decode(fixture[:i]); err == nil {
			t.Fatalf("the first %d bytes were accepted", i)
		}
		damaged := slices.Clone(fixture)
		damaged[i] ^= 1 << (i % 8)
		if c, err := Decode(damaged); err == nil {
			// JSON has more than one spelling, and the checksum's own name is not covered.
			c.Notes = must(Decode(fixture)).Notes
			if !bytes.Equal(c.Encode(), fixture) {
				t.Fatalf("a flip in byte %d gave another policy", i)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, file := range [][]byte{fixture, networksFixture} {
		f.Add(file)
		// Without the checksum, changes reach the code behind it.
		f.Add(bytes.Replace(file, []byte(checksumKey), []byte("other"), 1))
	}
	setup := must(envtest.Relay.Configure(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Decode(data)
		if err != nil {
			return
		}
		if _, err := Decode(c.Encode()); err != nil {
			t.Fatalf("it does not survive saving: %v", err)
		}
		probe(c)
		if lineup, err := (envs.JointPolicy{ForRole: c.PolicyFactory(Sample)}).ForRoles(setup); err == nil {
			if score := vector.NewMatch(setup, lineup).Play(1).Score; math.IsNaN(score) {
				t.Fatal("the score is NaN")
			}
		}
	})
}

// FuzzLayout gives a layout weights that fit, which few changes to a file's layout would have.
func FuzzLayout(f *testing.F) {
	for key, layout := range must(decodeSafetensors(networksFixture)).metadata {
		if strings.HasPrefix(key, layoutPrefix) {
			f.Add(layout)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		var layout nn.Layout
		if json.Unmarshal([]byte(text), &layout) != nil || layout.Check() != nil || layout.Inputs > 1000 ||
			max(slices.Max(layout.Hidden), layout.RowWidth) > 100 {
			return
		}
		network := nn.New(layout)
		network.Randomize(rand.New(rand.NewPCG(1, 2)))
		c, err := Decode((&Checkpoint{Hold: 1, Networks: map[string]*nn.Network{"role": network}}).Encode())
		if err != nil {
			t.Fatalf("it does not survive saving: %v", err)
		}
		probe(c)
		nn.NewGraph(network)
	})
}
