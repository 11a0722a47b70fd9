package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"hamelin/catalog"
	"hamelin/envs"
)

func tasksCommand(games catalog.Catalog) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "tasks",
		Short: "Show the benchmark's tasks",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			tasks := []catalog.TaskInfo{}
			for _, entry := range games {
				tasks = append(tasks, catalog.Describe(entry).Tasks...)
			}
			if asJSON {
				return printJSON(cmd, tasks)
			}
			w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, task := range tasks {
				game, err := games.Game(task.Game)
				if err != nil {
					return err
				}
				fmt.Fprintf(w, "%s: %s\n  parameters\t%s\n", task.ID, task.Tests, paramsText(withoutDefaults(game, task.Params)))
				fmt.Fprintf(w, "  tested on\t%s\n  budget\t%d steps\n\n", testText(task), task.Steps)
			}
			fmt.Fprintln(w, "`hamelin list TASK` shows all of a task's parameters, and its spaces.")
			return w.Flush()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func withoutDefaults(game *envs.Game, params envs.Params) envs.Params {
	params = maps.Clone(params)
	for _, p := range game.AllParams() {
		if fmt.Sprint(params[p.Name]) == fmt.Sprint(p.Default) {
			delete(params, p.Name)
		}
	}
	return params
}

// testText says how the test split differs from the training split.
func testText(task catalog.TaskInfo) string {
	changes := maps.Clone(task.TestParams)
	maps.DeleteFunc(changes, func(name string, value any) bool { return fmt.Sprint(value) == fmt.Sprint(task.Params[name]) })
	if len(changes) == 0 {
		return "other seeds"
	}
	return "other seeds, with " + paramsText(changes)
}

func paramsText(params envs.Params) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		words = append(words, name+"="+valueText(params[name]))
	}
	return strings.Join(words, " ")
}

// valueText leaves out the middle of a long list.
func valueText(value any) string {
	const longest = 5
	list, ok := value.(envs.List)
	if !ok {
		list = envs.List{cmp.Or(value, any("auto"))}
	}
	if len(list) > longest {
		list = envs.List{list[0], list[1], "...", list[len(list)-1]}
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprintln(list...), "\n"), " ", ",")
}
