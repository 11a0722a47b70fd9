package server

import (
	"bytes"
	"fmt"

	"github.com/vmihailenco/msgpack/v5"
	code "github.com/vmihailenco/msgpack/v5/msgpcode"

	"hamelin/envs"
	"hamelin/envs/vector"
)

func init() {
	operations["set_params"] = operation{[]string{"params", "mask", "env_params"}, true, (*session).setParams}
	operations["describe"] = operation{[]string{"env"}, true, (*session).describe}
}

func (c *session) setParams() error {
	var mask []bool
	c.request.get("mask", &mask, "a list of booleans")
	changes, err := c.changes(mask)
	if err != nil {
		return err
	}
	if err := c.batch.SetParams(changes...); err != nil {
		return err
	}
	c.describeSetup()
	return nil
}

// changes reads a request's "params" and "env_params", for the envs that the mask picks.
func (c *session) changes(mask []bool) (changes []vector.Change, err error) {
	shared := c.request.params("params")
	var own []ownParams
	c.request.get("env_params", &own, "a list of nils and "+paramsType)
	if c.request.err != nil || len(shared) == 0 && own == nil {
		return nil, c.request.err
	}
	picked, err := c.batch.Picked(mask)
	if err != nil {
		return nil, err
	}
	if n := c.batch.Config().Envs; own != nil && len(own) != n {
		return nil, fmt.Errorf("the list of parameters has %d entries; there are %d envs", len(own), n)
	}
	if len(shared) > 0 {
		changes = append(changes, vector.Change{Envs: picked, Params: shared})
	}
	if own != nil {
		changes = append(changes, groupEqual(own, picked)...)
	}
	for _, change := range changes {
		if err := refuseUnusedParams(c.batch, change.Params); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// groupEqual makes one change for all the envs whose parameters were sent alike.
func groupEqual(own []ownParams, picked []int) (changes []vector.Change) {
	index := map[string]int{}
	for _, env := range picked {
		if len(own[env].params) == 0 {
			continue
		}
		i, known := index[own[env].sent]
		if !known {
			i = len(changes)
			changes = append(changes, vector.Change{Params: own[env].params})
			index[own[env].sent] = i
		}
		changes[i].Envs = append(changes[i].Envs, env)
	}
	return changes
}

// describe tells what one env draws from and, once it has been reset, what it is playing.
func (c *session) describe() error {
	env, err := c.requestedEnv()
	if err != nil {
		return err
	}
	c.reply.put("params", reportedParams(c.batch, env))
	if c.batch.Ready() == nil {
		c.reply.put("seed", c.batch.Match(env).Seed())
		c.reply.put("variant", c.describeVariant(c.batch.Variant(env)))
	}
	return nil
}

func (c *session) requestedEnv() (env int, err error) {
	c.request.get("env", &env, "an integer")
	if c.request.err != nil {
		return 0, c.request.err
	}
	return env, c.checkEnv(env)
}

type variantInfo struct {
	Params envs.Params `json:"params"`
	Others string      `json:"others,omitempty"`
}

// describeVariant encodes each variant once, since episodes end on most steps.
func (c *session) describeVariant(v *vector.Variant) msgpack.RawMessage {
	if known, ok := c.variants[v]; ok {
		return known
	}
	info := variantInfo{Params: v.Params().Printable()}
	for _, param := range v.Setup.Game.AllParams() {
		// A grid sizes the tables of every role, but make would refuse the size of one that nobody sees.
		if c.batch.WhyUnusedIn(v, param, info.Params[param.Name]) != "" {
			info.Params[param.Name] = nil
		}
	}
	if len(c.batch.Config().Partners) > 0 {
		info.Others = v.Others
	}
	var encoded bytes.Buffer
	_ = newEncoder(&encoded).Encode(info) // Printable values always encode.
	c.variants[v] = encoded.Bytes()
	return encoded.Bytes()
}

const paramsType = "a map of numbers, booleans, strings, {name, files} and lists of those"

// params reads a field of parameters, in which a map's files come as bytes.
func (r *request) params(name string) envs.Params {
	var values paramValues
	r.get(name, &values, paramsType)
	return values.params()
}

type paramValues map[string]paramValue

func (values paramValues) params() envs.Params {
	params := envs.Params{}
	for key, v := range values {
		params[key] = v.value
	}
	return params
}

// ownParams is one env's parameters, with the bytes in which they came.
type ownParams struct {
	params envs.Params
	sent   string
}

// DecodeMsgpack reads a map of parameters.
func (p *ownParams) DecodeMsgpack(d *msgpack.Decoder) error {
	sent, err := d.DecodeRaw()
	if err != nil {
		return err
	}
	var values paramValues
	inner := msgpack.NewDecoder(bytes.NewReader(sent))
	inner.SetCustomStructTag("json")
	err = inner.Decode(&values)
	p.params, p.sent = values.params(), string(sent)
	return err
}

type paramValue struct{ value any }

// DecodeMsgpack reads a map as a Source, an array as a List, and anything else as it is.
func (p *paramValue) DecodeMsgpack(d *msgpack.Decoder) error {
	first, err := d.PeekCode()
	switch {
	case err != nil:
	case isMap(first):
		var source envs.Source
		err = d.Decode(&source)
		p.value = source
	case isArray(first):
		var items []paramValue
		err = d.Decode(&items)
		list := make(envs.List, len(items))
		for i, item := range items {
			list[i] = item.value
		}
		p.value = list
	default:
		p.value, err = d.DecodeInterface()
	}
	return err
}

func isArray(first byte) bool {
	return code.IsFixedArray(first) || first == code.Array16 || first == code.Array32
}
