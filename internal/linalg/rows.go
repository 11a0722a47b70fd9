package linalg

import "unsafe"

// The matrices of each function here have the same width, and its vectors are as long as their padded rows.

// Activation is the function that follows a layer's product.
type Activation int

// The activations.
const (
	Linear Activation = iota
	Hyperbolic
	Rectified
)

// Apply replaces each value by its activation.
func (f Activation) Apply(x []float32) {
	switch f {
	case Hyperbolic:
		Tanh(x)
	case Rectified:
		Relu(x)
	case Linear:
	}
}

// Gradient sets dst to the gradient before the activation, given the gradient after
// it and its output y. It also sets sums to the sum of dst's rows.
func (f Activation) Gradient(dst, gradient, y Matrix, sums []float32) {
	if y.Rows == 0 {
		clear(sums)
		return
	}
	k, o := current(), over(y)
	o.m = matrices{o.matrix(dst), o.matrix(gradient), o.matrix(y), o.vector(sums)}
	[...]rowKernel{k.linearSlope, k.tanhSlope, k.reluSlope}[f](o)
}

// MeanMax finds the mean and the largest of each column of x, which has at least one row.
func MeanMax(mean, largest []float32, x Matrix) {
	o := over(x)
	o.m, o.scale = matrices{o.vector(mean), o.vector(largest), o.matrix(x)}, 1/float32(x.Rows)
	current().meanMax(o)
}

// MeanMaxGradient sets dst to the gradient of MeanMax's x. Of rows that tie, the first counts as the largest.
func MeanMaxGradient(dst Matrix, dMean, dLargest, largest []float32, x Matrix) {
	o := over(x)
	o.m, o.scale = matrices{o.matrix(dst), o.vector(dMean), o.vector(dLargest), o.vector(largest), o.matrix(x)}, 1/float32(x.Rows)
	current().meanMaxGradient(o)
}

// Softmax replaces each column of x, which has at least one row, by its softmax.
func Softmax(x Matrix) {
	o := over(x)
	o.m[0], o.constants = o.matrix(x), &expConstants[0]
	current().softmax(o)
}

// SoftmaxGradient turns the gradient of Softmax's output y into that of its input.
func SoftmaxGradient(gradient, y Matrix) {
	o := over(y)
	o.m = matrices{o.matrix(gradient), o.matrix(y)}
	current().softmaxGradient(o)
}

// Gather sets row i of dst to row links[i] of x. The links are not checked.
func Gather(dst, x Matrix, links []int32) {
	if dst.Rows > 0 {
		o := over(dst)
		o.m, o.links = matrices{o.matrix(dst), &x.Data[0]}, &links[:dst.Rows][0]
		current().gather(o)
	}
}

// Messages sends relu(node + edge) each way along every edge, and adds it to the other
// node's row of sums. The links hold the two nodes of each edge, and are not checked.
func Messages(sums, nodes, edges Matrix, links []int32) {
	if edges.Rows > 0 {
		o := over(edges)
		o.m, o.links = matrices{&sums.Data[0], &nodes.Data[0], o.matrix(edges)}, &links[:2*edges.Rows][0]
		current().messages(o)
	}
}

// MessagesGradient adds to the gradient of Messages' nodes, and sets that of its edges.
func MessagesGradient(dNodes, dEdges, dSums, nodes, edges Matrix, links []int32) {
	if edges.Rows > 0 {
		o := over(edges)
		o.m = matrices{&dNodes.Data[0], o.matrix(dEdges), &dSums.Data[0], &nodes.Data[0], o.matrix(edges)}
		o.links = &links[:2*edges.Rows][0]
		current().messagesGradient(o)
	}
}

func over(m Matrix) operands { return operands{rows: m.Rows, stride: Pad(m.Cols)} }

// matrix and vector panic unless their argument is long enough.
func (o *operands) matrix(m Matrix) *float32    { return first(m.Data, o.rows*o.stride) }
func (o *operands) vector(v []float32) *float32 { return first(v, o.stride) }

func first(values []float32, length int) *float32 {
	_ = values[length-1]
	return unsafe.SliceData(values)
}
