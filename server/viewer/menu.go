package viewer

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"hamelin/agents/learned"
	"hamelin/catalog"
	"hamelin/envs"
)

// menu is all that the page's form offers.
type menu struct {
	Games []menuGame `json:"games"`
}

// menuGame counts the server's checkpoints for the game among its Policies.
type menuGame struct {
	catalog.GameInfo
	Roles []string `json:"roles"`
	// ViewOf names the view of each parameter that belongs to one.
	ViewOf map[string]string `json:"viewOf"`
}

func (v *viewer) menu() (m menu, err error) {
	checkpoints := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(v.Checkpoints)) {
		checkpoint, err := learned.Decode(v.Checkpoints[name])
		if err != nil {
			return m, err
		}
		checkpoints[checkpoint.Game] = append(checkpoints[checkpoint.Game], name)
	}
	for _, entry := range v.Catalog {
		setup, err := entry.Game.Configure(nil)
		if err != nil {
			return m, err
		}
		game := menuGame{catalog.Describe(entry), roleNames(setup), map[string]string{}}
		game.Policies = append(game.Policies, checkpoints[game.Name]...)
		for _, view := range entry.Game.Views {
			for _, param := range view.Params {
				game.ViewOf[param.Name] = view.Name
			}
		}
		m.Games = append(m.Games, game)
	}
	return m, nil
}

func roleNames(setup *envs.Setup) (names []string) {
	for _, role := range setup.Spec.Roles {
		names = append(names, role.Name)
	}
	return names
}

// checkpointInfo tells the page where to offer a checkpoint that the user brought.
type checkpointInfo struct {
	Game  string   `json:"game"`
	Roles []string `json:"roles"`
	// Run is the end of the path of the run's folder, if the checkpoint names it. A
	// browser gives only the file's name, which is the same in every run.
	Run string `json:"run"`
}

func (v *viewer) checkCheckpoint(w http.ResponseWriter, r *http.Request) (any, error) {
	v.opening.Lock()
	defer v.opening.Unlock()
	var file []byte
	if err := readUpload(w, r, &file); err != nil {
		return nil, err
	}
	checkpoint, err := learned.Decode(file)
	if err != nil {
		return nil, err
	}
	_, err = v.Catalog.Find(checkpoint.Game)
	return checkpointInfo{checkpoint.Game, checkpoint.Roles(), runName(checkpoint.Notes["command"])}, err
}

var runFolder = regexp.MustCompile(`--out[ =]('[^']*|[^\s']+)`)

func runName(command string) string {
	found := runFolder.FindStringSubmatch(command)
	if found == nil {
		return ""
	}
	folders := strings.FieldsFunc(found[1], func(r rune) bool { return strings.ContainsRune(`'/\`, r) })
	return strings.Join(folders[max(len(folders)-2, 0):], "/")
}
