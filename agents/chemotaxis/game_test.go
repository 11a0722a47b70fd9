package chemotaxis

import game "hamelin/envs/chemotaxis"

var testGame = game.Game.WithViews(game.Compact, game.Full)
