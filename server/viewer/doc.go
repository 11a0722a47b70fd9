// Package viewer serves the web page on which games are watched.
//
// The page knows no game. It opens a session, asks for its episode to be played
// a little further until it ends, and draws the scene of whichever time it wants.
// All work happens inside those requests, so a closed tab costs nothing more.
package viewer
