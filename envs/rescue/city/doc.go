// Package city holds what never changes in a rescue game: the roads and
// buildings, read from a folder or generated, and the tables derived from them.
//
// Lengths are millimetres from the south-west corner, and areas are 0.01 m².
package city
