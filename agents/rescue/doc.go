// Package rescue holds the hand-coded teams of RoboCup Rescue. Each agent decides
// from its own knowledge, so agents share nothing but their sentences.
package rescue
