package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/evaluation"
	"hamelin/internal/aligned"
)

// The requests with which a client holds a tournament. None keeps any state, so
// the games can be played on other servers. docs/protocol.md describes them.
func init() {
	operations["class_table"] = operation{do: (*session).classTable, fields: []string{"game", "rows"}}
	operations["tournament"] = operation{do: (*session).listSeeds, fields: tournamentFields}
	operations["play"] = operation{do: (*session).play, fields: []string{"game", "params", "policy", "roles", "others", "checkpoints", "seeds", "threads"}}
	operations["draws"] = operation{do: (*session).draws, fields: []string{"game", "params", "seeds"}}
	operations["report"] = operation{do: (*session).report, fields: append([]string{"played"}, tournamentFields...)}
	operations["benchmark"] = operation{do: (*session).benchmark, fields: []string{"tournaments"}}
}

var tournamentFields = []string{"game", "configs", "policies", "episodes", "seed", "series"}

const (
	maxReportGames = 1_000_000
	// longestJob ends a request whose episodes never seem to end.
	longestJob = 10 * time.Minute
	// episodeValues is the length of an episode's row of float64 on the wire.
	episodeValues = 7
)

// configInfo is an evaluation.Config on the wire. A map is only a name.
type configInfo struct {
	Params map[string]any    `json:"params"`
	Class  *evaluation.Class `json:"class"`
}

// seriesInfo is what an evaluation.Series holds besides its episodes' rows.
type seriesInfo struct {
	Limit     float64        `json:"limit"`
	Overrides map[string]any `json:"overrides"`
	Slowest   float64        `json:"slowest"`
	// Missing counts the episodes that an interruption left unplayed.
	Missing int `json:"missing"`
}

// findGame gives an empty tournament of the request's game or task.
func (c *session) findGame() (evaluation.Tournament, catalog.Entry, error) {
	game := string(c.request.bytes("game"))
	if c.request.err != nil {
		return evaluation.Tournament{}, catalog.Entry{}, c.request.err
	}
	return evaluation.NewTournament(c.catalog, game)
}

func (c *session) classTable() error {
	selection := evaluation.Selection{Rows: string(c.request.bytes("rows")), OnlyNames: true}
	t, entry, err := c.findGame()
	if err != nil {
		return err
	}
	if t.Base != nil {
		return fmt.Errorf("a task has %w; name its game, %s", evaluation.ErrNoClassTable, t.Game.Name)
	}
	suite, err := evaluation.ClassSuite(entry, selection)
	if err != nil {
		return err
	}
	configs := make([]configInfo, len(suite.Configs))
	for i, config := range suite.Configs {
		configs[i] = configInfo{config.Params.Printable(), config.Class}
	}
	c.reply.put("configs", configs)
	c.reply.put("episodes", suite.Episodes)
	return nil
}

// tournamentInfo is an evaluation.Tournament on the wire, with whatever has been played of it.
type tournamentInfo struct {
	// Game may be a task's id.
	Game     string              `json:"game"`
	Configs  []configInfo        `json:"configs"`
	Policies []evaluation.Policy `json:"policies"`
	Episodes *int                `json:"episodes"`
	Seed     uint64              `json:"seed"`
	Series   []seriesInfo        `json:"series"`
	Played   []byte              `json:"played"`
	// Idle has idle's score on each seed, for a task that needs it.
	Idle []float64 `json:"idle"`
}

// readTournament reads a request that is one tournament.
func (c *session) readTournament() (*clientTournament, error) {
	r := &c.request
	info := tournamentInfo{Game: string(r.bytes("game")), Played: r.bytes("played")}
	r.get("configs", &info.Configs, "a list of {params, class}")
	r.get("policies", &info.Policies, "a list of {name, spec, roles, others}")
	r.get("episodes", &info.Episodes, "an integer")
	r.get("seed", &info.Seed, "a non-negative integer")
	r.get("series", &info.Series, "a list of {limit, overrides, slowest, missing}")
	if r.err != nil {
		return nil, r.err
	}
	return info.check(c.catalog)
}

// clientTournament is a tournament that a client plays, with its series, yet without their episodes.
type clientTournament struct {
	evaluation.Tournament
	info   tournamentInfo
	series []evaluation.Series
}

func (info tournamentInfo) check(games catalog.Catalog) (*clientTournament, error) {
	t, _, err := evaluation.NewTournament(games, info.Game)
	if err != nil {
		return nil, err
	}
	t.Policies, t.Seed, t.Episodes = info.Policies, info.Seed, *cmp.Or(info.Episodes, &t.Episodes)
	for _, config := range info.Configs {
		params, err := namedParams(t.Game, config.Params)
		if err != nil {
			return nil, err
		}
		maps.DeleteFunc(params, func(_ string, value any) bool { return value == nil })
		t.Configs = append(t.Configs, evaluation.Config{Params: params, Class: config.Class})
	}
	if err := t.Check(); err != nil {
		return nil, err
	}
	if err := checkReportGames(t.Games()); err != nil {
		return nil, err
	}
	if info.Series == nil {
		info.Series = make([]seriesInfo, len(t.Configs)*len(t.Policies))
	}
	checked := &clientTournament{Tournament: t, info: info}
	for _, series := range info.Series {
		overrides, err := namedParams(t.Game, series.Overrides)
		if err != nil {
			return nil, err
		}
		if series.Missing < 0 || series.Missing > t.Episodes {
			return nil, fmt.Errorf("missing is %d; allowed: 0 to %d", series.Missing, t.Episodes)
		}
		checked.series = append(checked.series, evaluation.Series{Limit: series.Limit, Overrides: overrides})
	}
	return checked, t.CheckSeries(checked.series)
}

func checkReportGames(games int) error {
	if games > maxReportGames {
		return fmt.Errorf("the tournament has %d games; a server's limit is %d", games, maxReportGames)
	}
	return nil
}

// namedParams checks parameters in which any text will do for a map.
func namedParams(game *envs.Game, given map[string]any) (envs.Params, error) {
	params := envs.Params{}
	for name, value := range given {
		param, err := game.Param(name)
		text, isText := value.(string)
		switch {
		case err != nil || value == nil:
			params[name] = nil
		case isText && param.Kind == envs.Map && !slices.Contains(param.Choices, text):
			params[name] = envs.Source{Name: text, Files: map[string][]byte{text: nil}}
		default:
			params[name], err = param.Convert(value)
		}
		if err != nil {
			return nil, err
		}
	}
	return params, nil
}

func (c *session) listSeeds() error {
	t, err := c.readTournament()
	if err != nil {
		return err
	}
	type keptConfig struct {
		Index  int      `json:"index"`
		Params []string `json:"params"`
	}
	var kept []keptConfig
	for i, index := range t.Prune() {
		kept = append(kept, keptConfig{index, slices.Sorted(maps.Keys(t.Configs[i].Params))})
	}
	c.reply.put("kept", kept)
	c.reply.put("task", t.Task())
	c.reply.put("needs_idle", t.NeedsIdle())
	c.reply.put("seeds", evaluation.Seeds(t.Seed, t.Episodes))
	return nil
}

func writeEpisodes(rows []float64, episodes []evaluation.Episode) {
	for i, e := range episodes {
		finished := 0.0
		if e.Finished {
			finished = 1
		}
		copy(rows[i*episodeValues:], []float64{float64(e.Seed), e.Score, finished, e.Progress, e.Bound, float64(e.Clock), e.Thinking})
	}
}

func readEpisodes(data []byte) (episodes []evaluation.Episode) {
	rows := make([]float64, len(data)/envs.Float64s.Size())
	copy(aligned.Raw(rows), data)
	for v := range slices.Chunk(rows, episodeValues) {
		episodes = append(episodes, evaluation.Episode{Seed: uint64(v[0]), Score: v[1], Finished: v[2] != 0,
			Progress: v[3], Bound: v[4], Clock: int(v[5]), Thinking: v[6]})
	}
	return episodes
}

// longJob reserves memory for a job, and cancels it when the server stops, the
// client goes or time runs out.
func (c *session) longJob(memory int, job func(context.Context) error) error {
	if c.batch != nil {
		return errors.New("this connection has a batch; open another for a tournament")
	}
	if err := c.admit(vector.Needs{EnvBytes: memory}); err != nil {
		return err
	}
	defer c.unreserve()
	ctx, cancel := c.jobContext()
	defer cancel()
	ctx, stopTimer := context.WithTimeoutCause(ctx, longestJob,
		fmt.Errorf("the request took more than %v; lower the game's limit, or use hamelin eval", longestJob))
	defer stopTimer()
	err := job(ctx)
	if err != nil && c.stopped.Err() != nil {
		return errStopping
	}
	return err
}
