package pipers

import game "hamelin/envs/pipers"

var testGame = game.Game.WithViews(game.Compact, game.Full)
