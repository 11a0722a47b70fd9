package server

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"syscall"
)

// saveToken leaves a token where python/hamelin/_access.py looks for it, in a
// file named PORT-PID-RANDOM that only this user can read.
func saveToken(token string, port int) (path string, err error) {
	folder, err := tokenFolder()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	removeStaleTokens(folder)
	// A new file, so that it inherits no other's permissions.
	file, err := os.CreateTemp(folder, fmt.Sprintf("%d-%d-", port, os.Getpid()))
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(token)
	return file.Name(), errors.Join(err, file.Close())
}

// tokenFolder is named after the machine, since several may share a home.
func tokenFolder() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		// A service may have no $HOME. Python then asks the user database too.
		account, err := user.Current()
		if err != nil {
			return "", err
		}
		home = account.HomeDir
	}
	host, err := os.Hostname()
	return filepath.Join(home, ".local", "state", "hamelin", "tokens", host), err
}

// removeStaleTokens clears up after servers that were killed. Clients are safe
// from such files either way, so it ignores failures.
func removeStaleTokens(folder string) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		var port, pid int
		_, err := fmt.Sscanf(file.Name(), "%d-%d-", &port, &pid)
		if err == nil && !isRunning(pid) {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}

func isRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
