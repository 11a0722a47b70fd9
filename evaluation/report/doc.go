// Package report shows an evaluation.Comparison as tables for a terminal, as CSV
// files, and as a web page with charts. It also draws a training [Curve].
package report
