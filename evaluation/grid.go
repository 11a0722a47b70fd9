package evaluation

import (
	"fmt"
	"maps"

	"hamelin/envs"
)

// Prune takes a parameter out of the configurations in which it has no effect, if it
// has one in another: a grid may give a size beside both a generator and a map file.
// Configurations that become the same are played once. Prune returns the earlier
// index of each one that is left. Values that a task has already do not override it.
func (t *Tournament) Prune() (kept []int) {
	if t.Base != nil && len(t.Configs) == 1 && !t.changesTask(t.Configs[0].Params) {
		t.Configs = []Config{{Params: envs.Params{}}}
	}
	effective, used := make([]envs.Params, len(t.Configs)), envs.Params{}
	for i, config := range t.Configs {
		effective[i] = t.withDefaults(config.Params)
		maps.Copy(used, effective[i])
	}
	var configs []Config
	seen := map[string]bool{}
	for i, config := range t.Configs {
		params := maps.Clone(config.Params)
		maps.DeleteFunc(params, func(name string, _ any) bool { return used.Has(name) && !effective[i].Has(name) })
		key := fmt.Sprint(params, config.Class)
		if len(params) == len(config.Params) || !seen[key] {
			configs, kept = append(configs, Config{params, config.Class}), append(kept, i)
		}
		seen[key] = true
	}
	t.Configs = configs
	return kept
}

// withDefaults adds the task's values and the defaults, and leaves out what has no effect
// beside the other values. The result is fit for printing.
func (t Tournament) withDefaults(given envs.Params) envs.Params {
	declared, all := t.Game.AllParams(), envs.Params{}
	for _, p := range declared {
		if p.Default != nil {
			all[p.Name], _ = p.Convert(p.Default) // a default is valid
		}
	}
	if t.Base != nil {
		maps.Copy(all, t.Base.Params())
	}
	maps.Copy(all, given)
	params := all.Printable()
	for _, name := range all.Listed() {
		all[name] = all[name].(envs.List)[0]
	}
	for _, p := range declared {
		if p.Unused != nil && all.Has(p.Name) && p.Unused(all) != "" {
			delete(params, p.Name)
		}
	}
	return params
}
