package server

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/vmihailenco/msgpack/v5"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
)

func init() {
	operations["hello"] = operation{fields: []string{"protocol"}, do: (*session).hello}
	operations["make"] = operation{do: (*session).make, fields: []string{
		"game", "split", "normalise", "params", "num_envs", "roles", "others", "checkpoints", "autoreset", "packed", "sparse",
		"episode_info", "max_steps", "roster_factor", "threads", "record"}}
}

func (c *session) hello() error {
	version := 0
	c.request.get("protocol", &version, "an integer")
	if c.request.err != nil {
		return c.request.err
	}
	if version != ProtocolVersion {
		return fmt.Errorf("the client speaks protocol %d and the server speaks protocol %d; install the same Hamelin on both", version, ProtocolVersion)
	}
	c.greeted = true
	games := make([]catalog.GameInfo, len(c.server.Catalog))
	for i, entry := range c.server.Catalog {
		games[i] = catalog.Describe(entry)
	}
	c.reply.put("protocol", ProtocolVersion)
	c.reply.put("max_message_bytes", c.server.Limits.MessageMB*mb)
	c.reply.put("games", games)
	return nil
}

const maxRosterFactor = 1 << 14

func (c *session) make() error {
	if c.batch != nil {
		return errors.New("this connection already has a batch; open another connection for another")
	}
	r, config := &c.request, vector.Config{Envs: 1, RosterFactor: 1, Admit: c.admit, Interrupted: c.watcher.interrupted}
	r.get("num_envs", &config.Envs, "an integer")
	r.get("roles", &config.Roles, "a list of role names")
	r.get("autoreset", &config.Autoreset, "a string")
	r.get("packed", &config.Packed, "true or false")
	r.get("sparse", &config.Sparse, "true or false")
	r.get("episode_info", &config.EpisodeInfo, "true or false")
	r.get("max_steps", &config.MaxSteps, "an integer")
	r.get("roster_factor", &config.RosterFactor, "an integer")
	r.get("threads", &config.Threads, "an integer")
	r.get("split", &config.Split, "a string")
	record, normalise := false, false
	r.get("normalise", &normalise, "true or false")
	r.get("record", &record, "true or false")
	if record {
		config.Admit = c.admitRecording
	}
	game, params := string(r.bytes("game")), r.params("params")
	if r.err != nil {
		return r.err
	}
	if limit := c.server.Limits.Envs; config.Envs > limit {
		return fmt.Errorf("num_envs is %d; allowed: 1 to %d (--max-envs)", config.Envs, limit)
	}
	if config.MaxSteps < 1 && r.find("max_steps") != nil {
		return fmt.Errorf("max_steps is %d; allowed: 1 or more, or none", config.MaxSteps)
	}
	if config.RosterFactor < 1 || config.RosterFactor > maxRosterFactor {
		return fmt.Errorf("roster_factor is %d; allowed: 1 to %d", config.RosterFactor, maxRosterFactor)
	}
	selection, err := c.catalog.Select(game, config.Split)
	if err != nil {
		return err
	}
	if normalise && selection.Task == nil {
		return unused("normalise", "only a task has a normalised score")
	}
	config.Split = selection.Split
	if err := r.others(selection.Entry, &config); err != nil {
		return err
	}
	batch, err := newBatch(selection, params, config)
	if err != nil {
		c.unreserve()
		return err
	}
	if err := cmp.Or(refuseUnusedSettings(batch), refuseUnusedParams(batch, params)); err != nil {
		batch.Close()
		c.unreserve()
		return err
	}
	if record {
		startRecording(batch)
	}
	c.selection, c.normalise = selection, normalise || selection.Split == vector.Test
	c.batch, c.actions = batch, make([][]float64, len(batch.Played()))
	c.measure()
	c.server.Log.Info("made a batch", "game", game, "envs", config.Envs)
	c.reply.put("batch", c.id)
	c.reply.put("frame_bytes", c.frameBytes)
	c.describeBatch()
	return nil
}

func newBatch(selection catalog.Selection, params envs.Params, config vector.Config) (*vector.Batch, error) {
	grid, err := selection.Open(params, config.Progress())
	if err != nil {
		return nil, err
	}
	if config.Packed && !slices.ContainsFunc(grid.Setups, func(s *envs.Setup) bool { return worthSparse(s, config) }) {
		config.Sparse = false
	}
	return vector.NewVariedBatch(grid, config)
}

// worthSparse is false for so few slots that a client copies them all faster than
// it would spread out sparse results.
func worthSparse(setup *envs.Setup, config vector.Config) bool {
	const leastSlots = 4096
	return slices.ContainsFunc(setup.Spec.Roles, func(r envs.Role) bool {
		return config.Envs*r.Slots*config.RosterFactor >= leastSlots
	})
}

type roleInfo struct {
	Name        string           `json:"name"`
	Slots       int              `json:"slots"`
	OpenRoster  bool             `json:"open_roster"`
	View        string           `json:"view"`
	DType       envs.DType       `json:"dtype"`
	Observation envs.Space       `json:"observation"`
	Action      envs.ActionSpace `json:"action"`
}

func (c *session) describeBatch() {
	var roles []roleInfo
	for _, p := range c.batch.Played() {
		roles = append(roles, roleInfo{p.Name, p.Slots, p.OpenRoster, c.batch.Setup().Views[p.Role].Name, p.DType, p.Observation, p.Action})
	}
	c.reply.put("roles", roles)
	c.reply.put("refusals", c.batch.Setup().Spec.Refusals)
	c.describeSetup()
}

// describeSetup follows each request that may change the parameters.
func (c *session) describeSetup() {
	c.variants = map[*vector.Variant]msgpack.RawMessage{}
	c.reply.put("params", reportedParams(c.batch, 0))
	if task := c.selection.Label(c.batch.Grid(0)); task != "" {
		c.reply.put("task", task)
	}
	state := slices.Clone(c.batch.Setup().Spec.State)
	for i := range state {
		state[i].Kind = cmp.Or(state[i].Kind, envs.Vector)
	}
	c.reply.put("state", state)
}
