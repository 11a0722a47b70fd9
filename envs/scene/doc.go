// Package scene holds the shapes that a game draws and their one rasteriser.
// The viewer draws the same shapes, so a game needs no drawing code of its own.
//
// A game adds each [Shape] to a [Scene], in units of its own, and [Scene.Render]
// turns that into an image.
package scene
