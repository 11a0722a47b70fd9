package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"hamelin/envs"
	"hamelin/evaluation"
	"hamelin/evaluation/report"
)

const (
	// bootstrapBytes is the most that the bootstrap samples of one run on one task take.
	bootstrapBytes = 200_000
	// profileBytes is the most that a method's performance profile takes in a reply.
	profileBytes = 30_000
)

func (c *session) report() error {
	t, err := c.readTournament()
	if err != nil {
		return err
	}
	if err := t.checkPlayed(); err != nil {
		return err
	}
	return c.reportJob(t.replyBytes(), 0, func(ctx context.Context) (report.Writer, error) {
		comparison, err := t.compare(ctx)
		if err != nil {
			return nil, err
		}
		return report.New(comparison), nil
	})
}

// benchmark reports on a tournament for each of several tasks. If none has been played, it only checks.
func (c *session) benchmark() error {
	var infos []tournamentInfo
	c.request.get("tournaments", &infos, "a list of tournaments, each with the fields of report and idle")
	if c.request.err != nil {
		return c.request.err
	}
	if tasks := len(c.catalog.TaskIDs()); len(infos) > tasks {
		return fmt.Errorf("there are %d tournaments; allowed: one for each of the %d tasks", len(infos), tasks)
	}
	var (
		benchmark        evaluation.Benchmark
		played           []*clientTournament
		replyBytes, runs int
	)
	for _, info := range infos {
		t, err := info.check(c.catalog)
		if err != nil {
			return err
		}
		if len(info.Played) > 0 {
			if err := t.checkPlayed(); err != nil {
				return err
			}
			played = append(played, t)
		}
		benchmark = append(benchmark, t.Tournament)
		replyBytes += t.replyBytes()
		runs += len(t.Policies)
	}
	if err := cmp.Or(benchmark.Check(), checkReportGames(benchmark.Games())); err != nil {
		return err
	}
	if played == nil {
		return nil
	}
	replyBytes += len(benchmark[0].Methods()) * profileBytes
	return c.reportJob(replyBytes, runs*bootstrapBytes, func(ctx context.Context) (_ report.Writer, err error) {
		comparisons := make([]*evaluation.Comparison, len(played))
		for i, t := range played {
			comparisons[i], err = t.compare(ctx)
			if err != nil {
				return nil, err
			}
		}
		result, err := benchmark.Compare(ctx, comparisons)
		if err != nil {
			return nil, err
		}
		return report.NewBenchmark(result), nil
	})
}

func (t *clientTournament) checkPlayed() error {
	games := t.Games()
	for _, series := range t.info.Series {
		games -= series.Missing
	}
	if want := games * episodeValues * envs.Float64s.Size(); len(t.info.Played) != want {
		return fmt.Errorf("played has %d bytes; allowed: %d, as %d rows of %d float64", len(t.info.Played), want, games, episodeValues)
	}
	return nil
}

// replyBytes bounds the size of the tournament's report. Every row of every output repeats the names.
func (t *clientTournament) replyBytes() int {
	names := longestText(t.Configs) + longestText(t.Policies) + longestText(t.series)
	return t.Games()*(400+2*names) + t.Comparisons()*(8000+40*names)
}

func (t *clientTournament) compare(ctx context.Context) (*evaluation.Comparison, error) {
	episodes := readEpisodes(t.info.Played)
	for i, series := range t.info.Series {
		count := t.Episodes - series.Missing
		t.series[i].Episodes, episodes = episodes[:count], episodes[count:]
		if count > 0 {
			t.series[i].Episodes[0].Slowest = series.Slowest
		}
	}
	t.Idle = evaluation.IdleScores{}
	for i, seed := range evaluation.Seeds(t.Seed, min(t.Episodes, len(t.info.Idle))) {
		t.Idle[seed] = t.info.Idle[i]
	}
	return t.Compare(ctx, t.series)
}

// reportJob replies with a report in every format, if the server's limits allow for it.
func (c *session) reportJob(replyBytes, workBytes int, compute func(context.Context) (report.Writer, error)) error {
	if err := c.server.Limits.checkReplySize("the report", replyBytes); err != nil {
		return err
	}
	return c.longJob(4*replyBytes+workBytes, func(ctx context.Context) error {
		r, err := compute(ctx)
		if err != nil {
			return err
		}
		return c.putReport(r)
	})
}

func longestText[T any](items []T) (bytes int) {
	for _, item := range items {
		bytes = max(bytes, len(fmt.Sprint(item)))
	}
	return bytes
}

func (c *session) putReport(r report.Writer) error {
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
