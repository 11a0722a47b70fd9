package training

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
)

func TestBadSettingsAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	for want, change := range map[string]func(*Settings){
		"--rate is NaN":      func(s *Settings) { s.Rate = math.NaN() },
		"--steps is 0":       func(s *Settings) { s.Steps = 0 },
		"--gamma has 3":      func(s *Settings) { s.Gamma = []float64{1, 1, 1} },
		"unknown role":       func(s *Settings) { s.Roles = []string{"judge"} },
		"unknown policy":     func(s *Settings) { s.Teacher = "sage" },
		"view=compact":       func(s *Settings) { s.Params = []string{"view=full"} },
		"2048 wide":          func(s *Settings) { s.Hidden = []int{1 << 30} },
		`--core is "lstm"`:   func(s *Settings) { s.Core = "lstm" },
		`--pooling is "sum"`: func(s *Settings) { s.Pooling = "sum" },
		"no parameter":       func(s *Settings) { s.Params = []string{"rats=1"} },
		// Its latest.safetensors would be too large to read back.
		"lower --hidden": func(s *Settings) { s.Hidden = []int{2048, 2048, 2048} },
	} {
		dir := filepath.Join(t.TempDir(), "run")
		if _, err := train(dir, small(change)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s: the folder was made", want)
		}
	}
}

func TestASettingThatWouldDoNothingIsRefusedByName(t *testing.T) {
	points := relay
	points.Game = new(*relay.Game)
	points.Game.Scoring.HigherIsBetter = true
	for flags, refused := range map[string]string{
		`"teacher":"greedy"`:                                          "",
		`"teacher":"greedy","imitate":0`:                              "--teacher",
		`"teacher":"greedy","imitate":0.5`:                            "",
		`"teacher":"greedy","anchor":0.5`:                             "",
		`"teacher":"starter=idle","imitate":0.5,"role":["runner"]`:    "--teacher",
		`"teacher":"runner=idle","imitate":0.5,"role":["runner"]`:     "",
		`"imitation-rate":0.1,"imitate":0,"anchor":0.5`:               "--imitation-rate",
		`"others":"greedy"`:                                           "--others",
		`"others":"idle","role":["runner","starter"]`:                 "--others",
		`"others":"runner=idle","role":["runner"]`:                    "--others",
		`"others":"starter=idle","role":["runner"]`:                   "",
		`"imitate":1,"rate":0.1`:                                      "--rate",
		`"imitate":1,"clip":0.1`:                                      "--clip",
		`"imitate":1,"anchor":0.1`:                                    "--anchor",
		`"imitate":1,"anchor":0,"gamma":[0.5],"imitation-rate":0.001`: "",
		`"imitate":1,"value-weight":0,"gamma":[0.5]`:                  "--gamma",
		`"imitate":1,"value-weight":0,"lambda":0.5`:                   "--lambda",
		`"critic":true,"value-weight":0`:                              "--critic",
		`"scorer":8,"role":["starter"]`:                               "--scorer",
		`"scorer":8`:                                                  "",
		`"sequence":8`:                                                "--sequence",
		`"curriculum":["goal=2 normalised>=1"],"evaluations":1`:       "--curriculum",
		`"hold-bonus":0.1`:                                            "--hold-bonus",
		`"heads":2`:                                                   "--heads",
		`"convolutions":2`:                                            "--convolutions",
		`"slopes":true`:                                               "--slopes",
		`"rounds":2`:                                                  "--rounds",
		`"patience":2`:                                                "--patience",
		`"minibatch":512,"rollout":100`:                               "--minibatch",
	} {
		_, err := command(t.Context(), NewFolder(t.TempDir()), points, `"steps":1,"episodes":1,`+flags)
		got := ""
		if errors.Is(err, ErrUnusedSetting) {
			got, _, _ = strings.Cut(err.Error(), " ")
		} else {
			check(t, err)
		}
		if got != refused {
			t.Errorf("%s gives %v; want a refusal of %q", flags, err, refused)
		}
	}
}

func TestAParameterThatWouldDoNothingIsRefusedUnlessARunBroughtIt(t *testing.T) {
	entry := relay
	entry.Game = new(*relay.Game)
	entry.Game.Params = append([]envs.Param{{Name: "spare", Kind: envs.Bool, Unused: func(p envs.Params) string {
		return map[int]string{1: "the goal is 1"}[p.Int("goal")]
	}}}, entry.Game.Params...)
	const brief = `"steps":1,"episodes":1`
	if _, err := command(t.Context(), NewFolder(t.TempDir()), entry, brief, "goal=1", "spare=true"); !errors.Is(err, envs.ErrUnusedParam) {
		t.Errorf("got %v", err)
	}
	dir := t.TempDir()
	must(command(t.Context(), NewFolder(dir), entry, brief, "goal=1,2", "spare=true"))
	must(command(t.Context(), must(ResumeFolder(dir)), entry, `"steps":1000`, "goal=1"))
}

func TestSlotsAreRefusedIfBuiltInPoliciesFillThem(t *testing.T) {
	if _, err := command(t.Context(), NewFolder(t.TempDir()), relay, `"role":["starter"]`, "slots=3"); !errors.Is(err, ErrUnusedSetting) {
		t.Errorf("got %v", err)
	}
}

func TestTheRewardOfARoleThatIsNotTrainedCannotBeChanged(t *testing.T) {
	train := func(role string, params ...string) error {
		flags := `"steps":1,"episodes":1,"role":["` + role + `"]`
		_, err := command(t.Context(), NewFolder(t.TempDir()), must(builtin.Catalog.Find("chemotaxis")), flags, append(params, "limit=5")...)
		return err
	}
	if err := train("agent", "charge=0.5"); !errors.Is(err, ErrUnusedSetting) {
		t.Errorf("got %v", err)
	}
	if err := train("controller", "charge=0.5", "budget=0"); !errors.Is(err, envs.ErrUnusedParam) {
		t.Errorf("with nothing to charge for, got %v", err)
	}
	check(t, train("agent"))
	check(t, train("controller", "charge=0.5"))
}

func TestAnEntryGivesTheDefaults(t *testing.T) {
	for _, entry := range builtin.Catalog {
		for _, view := range entry.Game.Views {
			s := must(settingsFor(NewFolder(""), entry, "", "view="+view.Name))
			must(NewJob(entry, s, ""))
			if s.Teacher != "" || s.Imitate != 0 || s.Anchor != 0 {
				t.Errorf("%s has a teacher in view=%s", entry.Game.Name, view.Name)
			}
			must(settingsFor(NewFolder(""), entry, `"imitate":1`, "view="+view.Name))
		}
	}
	entry := catalog.Entry{Game: relay.Game, Training: catalog.Training{Flags: catalog.Flags{"value-weight": 7}}}
	if s := must(Defaults(entry)); s.ValueWeight != 7 || s.Clip != 0.2 {
		t.Errorf("got %+v", s)
	}
	entry.Training.Flags["value_weight"] = 7
	if _, err := Defaults(entry); err == nil || !strings.Contains(err.Error(), "value_weight") {
		t.Errorf("a misspelt default gives %v", err)
	}
}

func TestTheViewAndTheTeacherChooseAmongTheDefaults(t *testing.T) {
	entry := relay
	entry.Training = catalog.Training{
		Flags:     catalog.Flags{"epochs": 3, "params": []string{"goal=4", "limit=9"}},
		Imitation: catalog.Flags{"teacher": "idle", "imitate": 0.4, "anchor": 0.3},
		Views:     map[string]catalog.Training{"full": {Flags: catalog.Flags{"epochs": 5, "params": []string{"goal=7"}}, Imitation: catalog.Flags{"anchor": 0.1}}},
	}
	for _, c := range []struct{ flags, params, want string }{
		{``, "", `3 "" 0 0 [goal=4 limit=9]`},
		{`"imitate":0,"anchor":0`, "", `3 "" 0 0 [goal=4 limit=9]`},
		{`"teacher":"greedy"`, "", `3 "greedy" 0.4 0.3 [goal=4 limit=9]`},
		{`"imitate":0.2`, "", `3 "idle" 0.2 0.3 [goal=4 limit=9]`},
		{`"imitate":0.2`, "view=full", `5 "idle" 0.2 0.1 [limit=9 goal=7 view=full]`},
		{`"role":["starter"]`, "view=runner=full", `3 "" 0 0 [goal=4 limit=9 view=runner=full]`},
	} {
		s := must(settingsFor(NewFolder(""), entry, c.flags, strings.Fields(c.params)...))
		if got := fmt.Sprintf("%d %q %v %v %v", s.Epochs, s.Teacher, s.Imitate, s.Anchor, s.Params); got != c.want {
			t.Errorf("%s %s gives %s; want %s", c.flags, c.params, got, c.want)
		}
	}
}

func TestOnlyNewRescueRunsHaveCreditUnasked(t *testing.T) {
	entry := must(builtin.Catalog.Find("rescue"))
	for i, c := range []struct {
		folder *Folder
		param  string
		want   any
	}{
		{NewFolder(""), "limit=9", 1.0}, {NewFolder(""), "credit=0", 0.0}, {NewFolder(""), "shaping=0", nil},
		{must(ResumeFolder("testdata/released/rescue")), "limit=9", nil},
	} {
		job := must(NewJob(entry, must(settingsFor(c.folder, entry, "", c.param)), ""))
		if got := job.grid.Setups[0].Params["credit"]; got != c.want {
			t.Errorf("case %d has credit=%v; want %v", i, got, c.want)
		}
	}
}
