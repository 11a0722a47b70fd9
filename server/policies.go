package server

import (
	"fmt"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
)

// maxPartners bounds a pool of others.
const maxPartners = 1024

// others reads one policy spec, or a list of them for a pool of partners.
func (r *request) others(entry catalog.Entry, config *vector.Config) (err error) {
	if sent := r.find("others"); sent == nil || !isArray(sent[0]) {
		config.Others, err = r.jointPolicy(entry, "others")
		return err
	}
	var specs []string
	r.get("others", &specs, "a policy spec, or a list of them")
	if r.err == nil && (len(specs) == 0 || len(specs) > maxPartners) {
		return fmt.Errorf("others is a list of %d policies; allowed: 1 to %d", len(specs), maxPartners)
	}
	config.Partners, err = r.jointPolicies(entry, specs)
	return err
}

func (r *request) jointPolicy(entry catalog.Entry, name string) (envs.JointPolicy, error) {
	spec := catalog.DefaultPolicy
	r.get(name, &spec, "a policy spec")
	policies, err := r.jointPolicies(entry, []string{spec})
	if err != nil {
		return envs.JointPolicy{}, err
	}
	return policies[0], nil
}

// jointPolicies parses policy specs, whose checkpoints come in the field "checkpoints".
func (r *request) jointPolicies(entry catalog.Entry, specs []string) (policies []envs.JointPolicy, err error) {
	files := map[string][]byte{}
	r.get("checkpoints", &files, "a map from names to bytes")
	if r.err != nil {
		return nil, r.err
	}
	parsed := map[string]envs.JointPolicy{}
	for _, spec := range specs {
		if _, known := parsed[spec]; !known {
			parsed[spec], err = catalog.ParsePolicy(entry, spec, catalog.Among(files))
			if err != nil {
				return nil, err
			}
		}
		policies = append(policies, parsed[spec])
	}
	return policies, nil
}
