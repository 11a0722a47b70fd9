package catalog

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"hamelin/agents"
	"hamelin/agents/learned"
	"hamelin/envs"
)

// DefaultPolicy plays the roles that a spec leaves out.
const DefaultPolicy = "greedy"

// LearnedPolicy names a game's shipped weights.
const LearnedPolicy = "learned"

// Checkpoints gives the bytes of the checkpoint that a spec names, or
// fs.ErrNotExist.
type Checkpoints func(name string) ([]byte, error)

// OnDisk reads checkpoints by their paths, for the command line.
func OnDisk(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name a file in it, such as a run's policy.safetensors", path)
	}
	return readFile(path)
}

// Among offers only the given files, as a server does for its clients.
func Among(files map[string][]byte) Checkpoints {
	return func(name string) ([]byte, error) {
		if file, ok := files[name]; ok {
			return file, nil
		}
		return nil, fs.ErrNotExist
	}
}

// builtinPolicies gathers all that play a game by name.
func builtinPolicies(entry Entry) map[string]envs.PolicyFactory {
	policies := map[string]envs.PolicyFactory{"idle": agents.Idle, "random": agents.Random}
	if entry.Learned != nil {
		policies[LearnedPolicy] = entry.Learned.PolicyFactory(learned.Sample, false)
	}
	maps.Copy(policies, entry.Policies)
	return policies
}

// PolicyNames lists a game's built-in policies, the usual ones from weak to strong.
func PolicyNames(entry Entry) []string {
	order := []string{"idle", "random", DefaultPolicy, LearnedPolicy, "expert"}
	names := slices.Sorted(maps.Keys(builtinPolicies(entry)))
	rank := func(name string) uint { return uint(slices.Index(order, name)) } // As a uint, the -1 of any other name sorts last.
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return names
}

// ParsePolicy reads a policy spec: a built-in policy's name, a checkpoint's path,
// or one of those for each role, as in "controller=learned,agent=greedy".
func ParsePolicy(entry Entry, spec string, checkpoints Checkpoints) (envs.JointPolicy, error) {
	byRole, err := splitByRole(spec, checkpoints)
	if err != nil {
		return envs.JointPolicy{}, err
	}
	fallback := DefaultPolicy
	if len(byRole) == 0 {
		fallback = strings.TrimSpace(spec)
	}
	factories := map[string]envs.PolicyFactory{}
	for _, name := range append(slices.Sorted(maps.Values(byRole)), fallback) {
		factories[name], err = findPolicy(entry, name, playsAlone(byRole), checkpoints)
		if err != nil {
			return envs.JointPolicy{}, err
		}
	}
	namedRoles := slices.Sorted(maps.Keys(byRole))
	return envs.JointPolicy{Name: spec, NamedRoles: namedRoles, ForRole: func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		for _, name := range namedRoles {
			if _, err := setup.Spec.RoleIndex(name); err != nil {
				return envs.RolePolicy{}, fmt.Errorf("policy %.200q: %w", spec, err)
			}
		}
		name, assigned := byRole[setup.Spec.Roles[role].Name]
		if !assigned {
			name = fallback
		}
		return factories[name](setup, role)
	}}, nil
}

// playsAlone reports whether just one role leaves the default. It then has shipped weights of its own.
func playsAlone(byRole map[string]string) bool {
	departures := slices.DeleteFunc(slices.Collect(maps.Values(byRole)), func(name string) bool { return name == DefaultPolicy })
	return len(departures) == 1
}

// ShippedCheckpoint returns the shipped weights that a spec plays, or nil. Callers must not change them.
func ShippedCheckpoint(entry Entry, spec string, checkpoints Checkpoints) (*learned.Checkpoint, error) {
	byRole, err := splitByRole(spec, checkpoints)
	if err != nil || entry.Learned == nil {
		return nil, err
	}
	if len(byRole) == 0 {
		byRole = map[string]string{"": strings.TrimSpace(spec)}
	}
	for role, name := range byRole {
		if strings.TrimSuffix(name, Likeliest) != LearnedPolicy {
			continue
		}
		if !playsAlone(byRole) {
			role = ""
		}
		return entry.Learned.Checkpoint(role)
	}
	return nil, nil
}

var roleAssignment = regexp.MustCompile(`(?:^|,)\s*(\w+)\s*=`)

// maxAssignments bounds the work of splitting a spec.
const maxAssignments = 32

// splitByRole returns nothing for a spec that names one policy. A checkpoint's path
// may itself look like assignments, as lr=0.1,batch=64/policy.safetensors does, so
// the longest text that names a checkpoint is taken whole.
func splitByRole(spec string, checkpoints Checkpoints) (map[string]string, error) {
	isCheckpoint := func(text string) bool {
		_, err := checkpoints(strings.TrimSuffix(strings.TrimSpace(text), Likeliest))
		return err == nil
	}
	found := roleAssignment.FindAllStringSubmatchIndex(spec, maxAssignments)
	if len(found) == 0 || found[0][0] != 0 || isCheckpoint(spec) {
		return nil, nil
	}
	// upTo gives a policy's text, from its role up to a later assignment or the end.
	upTo := func(next int) string {
		if next == len(found) {
			return spec[found[0][1]:]
		}
		return spec[found[0][1]:found[next][0]]
	}
	byRole := map[string]string{}
	for len(found) > 0 {
		role := spec[found[0][2]:found[0][3]]
		if _, twice := byRole[role]; twice {
			return nil, fmt.Errorf("policy %.200q names the role %s twice", spec, role)
		}
		next := len(found)
		for next > 1 && !isCheckpoint(upTo(next)) {
			next--
		}
		byRole[role] = strings.TrimSpace(upTo(next))
		found = found[next:]
	}
	return byRole, nil
}

// Likeliest, after "learned" or a checkpoint's path, turns sampling off.
const Likeliest = ":likeliest"

func findPolicy(entry Entry, name string, alone bool, checkpoints Checkpoints) (envs.PolicyFactory, error) {
	source, likeliest := strings.CutSuffix(name, Likeliest)
	if source == LearnedPolicy && entry.Learned != nil {
		factory := entry.Learned.PolicyFactory(learned.Choice(likeliest), alone)
		if alone {
			name += " alone"
		}
		return named(name, factory), nil
	}
	if factory, ok := builtinPolicies(entry)[name]; ok {
		return named(name, factory), nil
	}
	file, err := checkpoints(source)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w %.200q; allowed: %s, or a checkpoint's path", ErrUnknownPolicy, name, strings.Join(PolicyNames(entry), ", "))
	}
	if err != nil {
		return nil, err
	}
	checkpoint, err := learned.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("checkpoint %s: %w", source, err)
	}
	name = fmt.Sprintf("checkpoint %.8x%s", sha256.Sum256(file), name[len(source):])
	return named(name, checkpoint.PolicyFactory(learned.Choice(likeliest))), nil
}

func named(name string, factory envs.PolicyFactory) envs.PolicyFactory {
	return func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		policy, err := factory(setup, role)
		policy.Name = name
		return policy, err
	}
}
