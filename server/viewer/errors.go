package viewer

import (
	"errors"
	"fmt"
	"net/http"

	"hamelin/envs/vector"
)

var (
	errGone = errors.New("the server no longer holds this game")
	errSlow = fmt.Errorf("this takes more than the viewer's %v; save the replay and use hamelin record", requestTime)
)

// fieldError is an error that the user can mend in one field of the page's form.
type fieldError struct {
	field string
	error
}

func (e fieldError) Unwrap() error { return e.error }

// refuse answers with an error as text. The status tells the page what to do: open
// the game again after a 404, wait after a 503, and else show the text.
func refuse(w http.ResponseWriter, err error) {
	if wrong, ok := errors.AsType[fieldError](err); ok {
		w.Header().Set("Hamelin-Field", wrong.field)
	}
	status := http.StatusBadRequest
	switch {
	case errors.Is(err, errGone):
		status = http.StatusNotFound
	case isTemporary(err):
		status = http.StatusServiceUnavailable
	}
	http.Error(w, err.Error(), status)
}

// isTemporary reports whether a client's next reset ends the error.
func isTemporary(err error) bool {
	return errors.Is(err, vector.ErrNotReset) || errors.Is(err, vector.ErrInterrupted)
}
