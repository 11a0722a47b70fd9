package scene_test

import (
	"fmt"

	"hamelin/envs/scene"
)

func Example() {
	s := scene.Scene{Width: 4, Height: 2, Background: scene.RGB(255, 255, 255)}
	s.Add(scene.Shape{Kind: scene.Disc, Points: []scene.Point{{X: 1, Y: 1}}, Radius: 0.5, Fill: scene.RGB(0, 0, 255)})
	picture := s.Render(100)
	fmt.Println(picture.Bounds().Size(), picture.At(25, 25), picture.At(75, 25))
	// Output: (100,50) {0 0 255 255} {255 255 255 255}
}
