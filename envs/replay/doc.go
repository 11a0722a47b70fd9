// Package replay records episodes, plays them back and makes pictures of them.
//
// An episode is a pure function of its parameters, seed and actions, so those
// are all that a replay holds. The actions are the game's native ones, so it needs
// none of the policies or views that played.
//
// [Record] plays an episode with built-in policies, and a [Recorder] follows any
// match. [Replay.Save] and [Load] write and read the file, a [Playback] seeks in
// it, and [Replay.Export] makes a GIF or a PNG.
package replay
