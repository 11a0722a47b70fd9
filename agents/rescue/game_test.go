package rescue

import (
	game "hamelin/envs/rescue"
	"hamelin/envs/rescue/compact"
	"hamelin/envs/rescue/full"
)

var testGame = game.Game.WithViews(compact.View, full.View)
