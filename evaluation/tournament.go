package evaluation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"hamelin/envs"
)

const (
	// DefaultEpisodes is how often a policy plays a configuration, unless told.
	DefaultEpisodes = 100
	// MaxPolicies bounds the policies of a tournament, since every pair is compared.
	MaxPolicies = 32
	// MaxGames bounds configurations x policies x episodes.
	MaxGames = 10_000_000
	// MaxComparisons bounds the results and pairs of a report.
	MaxComparisons = 200_000
)

// Tournament has every policy play every configuration on the same seeds.
type Tournament struct {
	Game     *envs.Game
	Configs  []Config
	Policies []Policy
	// Episodes and Seed are the arguments of Seeds.
	Episodes int
	Seed     uint64
}

// Config is one setting of a game.
type Config struct {
	// Params holds the values that were given, as envs.Param.Convert returns them.
	Params envs.Params
	// Class is set for a row of a class table.
	Class *Class
}

// Policy names a contestant.
type Policy struct {
	Name string `json:"name"`
	// Spec is what `hamelin record --policy` takes. A client's own policy has none.
	Spec string `json:"spec,omitempty"`
}

func checkEpisodes(n int) error {
	if n < 1 || n > MaxGames {
		return fmt.Errorf("episodes is %d; allowed: 1 to %d", n, MaxGames)
	}
	return nil
}

// Games counts the episodes of the whole tournament.
func (t Tournament) Games() int { return len(t.Configs) * len(t.Policies) * t.Episodes }

// Comparisons counts the results and pairs that the report will have.
func (t Tournament) Comparisons() int {
	return len(t.Configs) * len(t.Policies) * (len(t.Policies) + 1) / 2
}

// NameBytes bounds the text that names one result: its parameters and its policy.
func (t Tournament) NameBytes() int {
	params, policy := 0, 0
	for _, c := range t.Configs {
		params = max(params, len(fmt.Sprint(c.Params)))
	}
	for _, p := range t.Policies {
		policy = max(policy, len(p.Name), len(p.Spec))
	}
	return params + policy
}

// Check reports why the tournament is empty or too large.
func (t Tournament) Check() error {
	if err := checkEpisodes(t.Episodes); err != nil {
		return err
	}
	if len(t.Configs) == 0 {
		return errors.New("there is no configuration to play")
	}
	if len(t.Policies) < 1 || len(t.Policies) > MaxPolicies {
		return fmt.Errorf("there are %d policies; allowed: 1 to %d", len(t.Policies), MaxPolicies)
	}
	if t.Games() > MaxGames {
		return fmt.Errorf("%d configurations, %d policies and %d episodes make %d games; the limit is %d",
			len(t.Configs), len(t.Policies), t.Episodes, t.Games(), MaxGames)
	}
	for _, c := range t.Configs {
		if (c.Class == nil) != (t.Configs[0].Class == nil) || c.Class != nil && !c.Class.valid() {
			return errors.New("either no configuration has a class, or each has one with a positive best and bound")
		}
	}
	if t.Comparisons() > MaxComparisons {
		return fmt.Errorf("%d configurations and %d policies make %d results and pairs; the limit is %d",
			len(t.Configs), len(t.Policies), t.Comparisons(), MaxComparisons)
	}
	return nil
}

// Run plays the tournament with one team for each policy. Every configuration
// and team is checked before the first game. OnEpisode may be nil, and is
// called from several goroutines.
func (t Tournament) Run(ctx context.Context, teams []envs.JointPolicy, threads int, onEpisode func()) (*Report, error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	var fixtures []fixture
	for _, config := range t.Configs {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		setup, err := t.Game.Configure(config.Params)
		if err != nil {
			return nil, err
		}
		for _, team := range teams {
			lineup, err := team.ForRoles(setup)
			if err != nil {
				return nil, err
			}
			fixtures = append(fixtures, fixture{setup, lineup})
		}
	}
	played, err := playAll(ctx, fixtures, Seeds(t.Seed, t.Episodes), threads, func() bool {
		if onEpisode != nil {
			onEpisode()
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	return t.Report(ctx, slices.Collect(slices.Chunk(played, t.Episodes)))
}

// varying lists the parameters that tell the configurations apart, in the
// game's order.
func (t Tournament) varying() []string {
	var names []string
	for _, p := range t.Game.AllParams() {
		first := fmt.Sprint(t.Configs[0].Params[p.Name])
		if slices.ContainsFunc(t.Configs, func(c Config) bool { return fmt.Sprint(c.Params[p.Name]) != first }) {
			names = append(names, p.Name)
		}
	}
	return names
}

// sharedFolder is the longest start, up to a separator, of all the maps' paths.
func (t Tournament) sharedFolder() string {
	var paths []string
	for _, c := range t.Configs {
		for _, value := range c.Params {
			if source, isMap := value.(envs.Source); isMap {
				paths = append(paths, strings.TrimRight(source.Name, `/\`))
			}
		}
	}
	if len(paths) == 0 {
		return ""
	}
	first, last, same := slices.Min(paths), slices.Max(paths), 0
	for same < min(len(first), len(last)) && first[same] == last[same] {
		same++
	}
	return first[:strings.LastIndexAny(first[:same], `/\`)+1]
}

// withDefaults gives all of a configuration's parameters, fit for printing.
func (t Tournament) withDefaults(config Config) envs.Params {
	params := envs.Params{}
	for _, p := range t.Game.AllParams() {
		if p.Default != nil {
			params[p.Name] = p.Default
		}
	}
	maps.Copy(params, config.Params)
	return params.Printable()
}

// assignments gives name=value for those of the game's parameters that were
// given and pass the test.
func (t Tournament) assignments(config Config, keep func(name string) bool) []string {
	var words []string
	values := config.Params.Printable()
	for _, p := range t.Game.AllParams() {
		if values.Has(p.Name) && keep(p.Name) {
			words = append(words, fmt.Sprintf("%s=%v", p.Name, values[p.Name]))
		}
	}
	return words
}

// recordCommand gives the command that draws one episode, for a POSIX shell.
func (t Tournament) recordCommand(config Config, spec string, seed uint64, out string) string {
	words := slices.Concat([]string{"hamelin", "record", t.Game.Name},
		t.assignments(config, func(string) bool { return true }),
		[]string{"--policy", spec, "--seed", fmt.Sprint(seed), "--out", out})
	return shellescape.QuoteCommand(words)
}
