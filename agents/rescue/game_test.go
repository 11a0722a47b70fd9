package rescue

import game "hamelin/envs/rescue"

var testGame = game.Game.WithViews(game.Compact, game.Full)
