// Package nn holds the one family of networks that plays every role, and the
// fused Gorgonia ops that train it. It knows no learning algorithm.
//
// An observation is split into tables of candidate rows and the rest. Each row
// is embedded, and each table's mean embedding joins the rest in a trunk of tanh
// layers. A head on the trunk gives the value and the logits of plain choices.
// Each row then meets the trunk's output and gives the logits of its own choices.
// A row of zeros is absent: it costs nothing, and its logits are zero.
//
// A [Layout] fixes a network's shape, and a [Network] adds its weights. An [Actor]
// plays it. A [Graph] finds the gradient of any [Loss], and [Adam] follows it.
package nn
