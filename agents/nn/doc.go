// Package nn holds the networks that play every role, and the Gorgonia ops that
// train them. It knows no learning algorithm. docs/networks.md gives the formulas.
//
// A network is encoders, a trunk, a core and heads. Each table of entities and each
// grid is embedded row by row, meets its neighbours through edges or convolutions, and
// is pooled into the trunk beside the other inputs. The core, if there is one, is a
// GRU. The heads give the value, choices, pointers to rows, and real numbers.
// Empty rows cost nothing, and no weight depends on the number of rows.
//
// [LayoutFor] fixes a network's shape from a view's spaces, and a [Network] adds its
// weights. An [Actor] plays it. A [Graph] finds the gradient of any [Loss], and [Adam]
// or [SOAP] follows it. A [Layer] of stock Gorgonia ops needs no gradient of its own.
package nn
