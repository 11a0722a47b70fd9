package cli

import (
	"fmt"
	"slices"
	"strings"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/internal/output"
)

// inputs lists the files that a command has read, so that no output replaces one.
type inputs []string

// file is a catalog.Checkpoints that notes what it reads.
func (in *inputs) file(path string) ([]byte, error) {
	contents, err := catalog.OnDisk(path)
	if err == nil {
		*in = append(*in, path)
	}
	return contents, err
}

func (in *inputs) addMaps(params envs.Params) {
	for _, value := range params {
		source, _ := value.(envs.Source)
		*in = append(*in, source.Paths...)
	}
}

// checkOutputs finds a mistyped path before hours of play do.
func (in *inputs) checkOutputs(paths ...string) error {
	for _, path := range paths {
		if strings.HasPrefix(path, "-") {
			return fmt.Errorf("%q stands where the name of an output file should", path)
		}
	}
	return output.Check(paths, slices.Compact(slices.Sorted(slices.Values(*in))))
}
