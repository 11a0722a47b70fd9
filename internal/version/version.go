// Package version holds the release's number.
package version

// Number is what `hamelin --version` prints. The Python package's build reads
// it from this line.
const Number = "0.2.0"
