package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/evaluation"
	"hamelin/evaluation/report"
	"hamelin/internal/aligned"
)

// The requests with which a client holds a tournament. None keeps any state, so
// the games can be played on other servers. docs/evaluation.md describes them.
func init() {
	operations["class_table"] = operation{do: (*session).classTable, fields: []string{"game", "rows"}}
	operations["tournament"] = operation{do: (*session).listSeeds, fields: tournamentFields}
	operations["play"] = operation{do: (*session).play, fields: []string{"game", "params", "policy", "roles", "others", "checkpoints", "seeds", "threads"}}
	operations["report"] = operation{do: (*session).report, fields: append([]string{"played"}, tournamentFields...)}
}

var tournamentFields = []string{"game", "configs", "policies", "episodes", "seed", "series"}

const (
	maxReportGames = 1_000_000
	maxPlaySeeds   = 1 << 14
	// playSlice is how long a play request goes on starting episodes.
	playSlice = 2 * time.Second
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

func (c *session) findGame() (catalog.Entry, error) {
	game := string(c.request.bytes("game"))
	if c.request.err != nil {
		return catalog.Entry{}, c.request.err
	}
	return c.catalog.Find(game)
}

func (c *session) classTable() error {
	selection := evaluation.Selection{Rows: string(c.request.bytes("rows")), OnlyNames: true}
	entry, err := c.findGame()
	if err != nil {
		return err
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

func (c *session) readTournament() (evaluation.Tournament, error) {
	t, r := evaluation.Tournament{Episodes: evaluation.DefaultEpisodes}, &c.request
	var configs []configInfo
	r.get("configs", &configs, "a list of {params, class}")
	r.get("policies", &t.Policies, "a list of {name, spec, roles, others}")
	r.get("episodes", &t.Episodes, "an integer")
	r.get("seed", &t.Seed, "a non-negative integer")
	entry, err := c.findGame()
	if err != nil {
		return t, err
	}
	t.Game = entry.Game
	for _, info := range configs {
		params, err := namedParams(entry.Game, info.Params)
		if err != nil {
			return t, err
		}
		maps.DeleteFunc(params, func(_ string, value any) bool { return value == nil })
		t.Configs = append(t.Configs, evaluation.Config{Params: params, Class: info.Class})
	}
	if err := t.Check(); err != nil {
		return t, err
	}
	if t.Games() > maxReportGames {
		return t, fmt.Errorf("the tournament has %d games; a server's limit is %d", t.Games(), maxReportGames)
	}
	return t, nil
}

// readSeries returns the series without their episodes. A client may leave them out.
func (c *session) readSeries(t evaluation.Tournament) ([]evaluation.Series, []seriesInfo, error) {
	infos := make([]seriesInfo, len(t.Configs)*len(t.Policies))
	c.request.get("series", &infos, "a list of {limit, overrides, slowest, missing}")
	all := make([]evaluation.Series, len(infos))
	for i, info := range infos {
		overrides, err := namedParams(t.Game, info.Overrides)
		if err != nil {
			return nil, nil, err
		}
		if info.Missing < 0 || info.Missing > t.Episodes {
			return nil, nil, fmt.Errorf("missing is %d; allowed: 0 to %d", info.Missing, t.Episodes)
		}
		all[i] = evaluation.Series{Limit: info.Limit, Overrides: overrides}
	}
	return all, infos, cmp.Or(c.request.err, t.CheckSeries(all))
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
	if _, _, err := c.readSeries(t); err != nil {
		return err
	}
	type keptConfig struct {
		Index  int      `json:"index"`
		Params []string `json:"params"`
	}
	var kept []keptConfig
	for i, origin := range t.Prune() {
		kept = append(kept, keptConfig{origin, slices.Sorted(maps.Keys(t.Configs[i].Params))})
	}
	c.reply.put("kept", kept)
	c.reply.put("seeds", evaluation.Seeds(t.Seed, t.Episodes))
	return nil
}

func (c *session) play() error {
	var (
		seeds       []uint64
		checkpoints map[string][]byte
	)
	r := &c.request
	policy := evaluation.Policy{Spec: catalog.DefaultPolicy, Others: catalog.DefaultPolicy}
	runner := evaluation.Runner{Timed: true, TimeBudget: playSlice}
	r.get("seeds", &seeds, "a list of non-negative integers")
	r.get("threads", &runner.Threads, "an integer")
	r.get("policy", &policy.Spec, "a policy spec")
	r.get("roles", &policy.Roles, "a list of role names")
	r.get("others", &policy.Others, "a policy spec")
	r.get("checkpoints", &checkpoints, "a map from names to bytes")
	params := r.params("params")
	entry, err := c.findGame()
	if err != nil {
		return err
	}
	if len(seeds) > maxPlaySeeds || slices.ContainsFunc(seeds, func(seed uint64) bool { return seed >= 1<<53 }) {
		return fmt.Errorf("seeds has %d entries; allowed: up to %d, each below 2^53", len(seeds), maxPlaySeeds)
	}
	joint, err := policy.Load(entry, catalog.Among(checkpoints))
	if err != nil {
		return err
	}
	job, err := evaluation.NewJob(entry.Game, params, joint)
	if err != nil {
		return err
	}
	job.Seeds = seeds
	return c.longJob(runtime.GOMAXPROCS(0)*(job.Setup.Spec.EnvBytes+envs.PolicyBytes(job.Policies)), func(ctx context.Context) error {
		played, err := runner.Play(ctx, job)
		episodes, series := played[0], evaluation.NewSeries(params, job)
		info := seriesInfo{Limit: series.Limit, Overrides: series.Overrides}
		for _, e := range episodes {
			info.Slowest = max(info.Slowest, e.Slowest)
		}
		var roles, openRoles []string
		for _, role := range job.Setup.Spec.Roles {
			roles = append(roles, role.Name)
			if role.OpenRoster {
				openRoles = append(openRoles, role.Name)
			}
		}
		c.server.metrics.episodes.Add(float64(len(episodes)))
		c.reply.put("series", info)
		c.reply.put("roles", roles)
		c.reply.put("open_roles", openRoles)
		writeEpisodes(aligned.As[float64](c.reply.array("played", "", envs.Float64s, len(episodes), episodeValues)), episodes)
		return err
	})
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

func (c *session) report() error {
	data := c.request.bytes("played")
	t, err := c.readTournament()
	if err != nil {
		return err
	}
	all, infos, err := c.readSeries(t)
	if err != nil {
		return err
	}
	games := t.Games()
	for _, info := range infos {
		games -= info.Missing
	}
	if want := games * episodeValues * envs.Float64s.Size(); len(data) != want {
		return fmt.Errorf("played has %d bytes; allowed: %d, as %d rows of %d float64", len(data), want, games, episodeValues)
	}
	// Every row of every output repeats the names.
	names := longestText(t.Configs) + longestText(t.Policies) + longestText(all)
	replyBytes := t.Games()*(400+2*names) + t.Comparisons()*(8000+40*names)
	if err := c.server.Limits.checkReplySize("the report", replyBytes); err != nil {
		return err
	}
	return c.longJob(4*replyBytes, func(ctx context.Context) error {
		episodes := readEpisodes(data)
		for i, info := range infos {
			count := t.Episodes - info.Missing
			all[i].Episodes, episodes = episodes[:count], episodes[count:]
			if count > 0 {
				all[i].Episodes[0].Slowest = info.Slowest
			}
		}
		comparison, err := t.Compare(ctx, all)
		if err != nil {
			return err
		}
		return c.putReport(report.New(comparison))
	})
}

func longestText[T any](items []T) (bytes int) {
	for _, item := range items {
		bytes = max(bytes, len(fmt.Sprint(item)))
	}
	return bytes
}

func (c *session) putReport(r *report.Report) error {
	results, episodes := r.ResultFrame(), r.EpisodeFrame()
	c.reply.put("result_frame", results)
	c.reply.put("episode_frame", episodes)
	for name, write := range map[string]func(io.Writer) error{
		"text": r.WriteText, "tables": r.WriteHTMLTables, "page": r.WriteHTML,
		"result_csv": results.WriteCSV, "episode_csv": episodes.WriteCSV,
		"json": func(w io.Writer) error { return json.NewEncoder(w).Encode(r) },
	} {
		var text strings.Builder
		if err := write(&text); err != nil {
			return err
		}
		c.reply.put(name, text.String())
	}
	return nil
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
