package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/evaluation/report"
)

func listCommand(games catalog.Catalog) *cobra.Command {
	var (
		asJSON bool
		split  vector.Split
	)
	cmd := &cobra.Command{
		Use:     "list [GAME|TASK [name=value ...]]",
		Short:   "Show the games, or one game's parameters, roles, spaces and policies",
		Example: "  hamelin list\n  hamelin list pipers pipers=8",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return listGame(cmd, games, args, split, asJSON)
			}
			if split != "" {
				return errors.New("--split needs a task")
			}
			return listGames(cmd, games, asJSON)
		},
	}
	addSplitFlag(cmd, &split, "train")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// listing is a game with the spaces that its parameters give. A task's values stand in place of the defaults.
type listing struct {
	catalog.GameInfo
	Task  string        `json:"task,omitempty"`
	Roles []roleListing `json:"roles"`
}

type roleListing struct {
	Name        string                      `json:"name"`
	Slots       int                         `json:"slots"`
	Observation map[string]envs.Space       `json:"observation"`
	Action      map[string]envs.ActionSpace `json:"action"`
}

func describe(selection catalog.Selection, args []string) (listing, error) {
	draw, _, err := drawEpisode(selection, args, 0)
	if err != nil {
		return listing{}, err
	}
	l, frozen := listing{GameInfo: catalog.Describe(selection.Entry), Task: draw.Task}, selection.Params().Printable()
	for i, p := range l.Params {
		if frozen.Has(p.Name) {
			l.Params[i].Default = frozen[p.Name]
		}
	}
	for index, r := range draw.Setup.Spec.Roles {
		role := roleListing{r.Name, r.Slots, map[string]envs.Space{}, map[string]envs.ActionSpace{}}
		for _, v := range selection.Game.Views {
			view, err := draw.Setup.View(v.Name, index)
			if err != nil {
				return listing{}, err
			}
			role.Observation[v.Name], role.Action[v.Name] = view.Observation, view.Action
		}
		l.Roles = append(l.Roles, role)
	}
	return l, nil
}

func listGames(cmd *cobra.Command, games catalog.Catalog, asJSON bool) error {
	listings := make([]listing, len(games))
	for i, entry := range games {
		var err error
		listings[i], err = describe(catalog.Selection{Entry: entry}, nil)
		if err != nil {
			return err
		}
	}
	if asJSON {
		return printJSON(cmd, map[string]any{"games": listings})
	}
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, l := range listings {
		roles := joined(l.Roles, func(r roleListing) string { return r.Name })
		params := joined(l.Params, func(p catalog.ParamInfo) string { return p.Name })
		fmt.Fprintf(w, "%s: %s\n  roles\t%s\n  parameters\t%s\n  policies\t%s\n\n", l.Name, l.Help, roles, params, strings.Join(l.Policies, ", "))
	}
	fmt.Fprintln(w, "`hamelin list GAME` explains a game's parameters and spaces, and `hamelin tasks` shows the benchmark.")
	return w.Flush()
}

func listGame(cmd *cobra.Command, games catalog.Catalog, args []string, split vector.Split, asJSON bool) error {
	selection, err := games.Select(args[0], split)
	if err != nil {
		return err
	}
	l, err := describe(selection, args[1:])
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(cmd, l)
	}
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s (version %d): %s\n", l.Name, l.Version, l.Help)
	if l.Task != "" {
		fmt.Fprintf(w, "Task: %s, %s split, which tests %s\n", l.Task, selection.Split, selection.Task.Tests)
	}
	fmt.Fprintf(w, "Score: %s; then %s\n", report.DescribeScore(l.Scoring), l.Scoring.Progress)
	fmt.Fprintf(w, "Policies: %s\n\nParameters\n", strings.Join(l.Policies, ", "))
	for _, p := range l.Params {
		fmt.Fprintf(w, "  %s\t%s\t%s (%s)\n", p.Name, valueText(p.Default), p.Help, p.Allowed)
	}
	fmt.Fprintln(w, "\nViews")
	for _, v := range l.Views {
		fmt.Fprintf(w, "  %s\tversion %d\t%s\n", v.Name, v.Version, v.Help)
	}
	for _, role := range l.Roles {
		printRole(w, role, l.Views)
	}
	return w.Flush()
}

func printRole(w io.Writer, role roleListing, views []catalog.ViewInfo) {
	fmt.Fprintf(w, "\nRole %s (slots: %d)\n", role.Name, role.Slots)
	for _, view := range views {
		space, action := role.Observation[view.Name], role.Action[view.Name]
		fmt.Fprintf(w, "  %s observation\t%d numbers: %s\n", view.Name, space.Size(), joined(space, fieldText))
		fmt.Fprintf(w, "  %s action\t%s\n", view.Name, partsText(action.Parts))
	}
}

func fieldText(f envs.Field) string {
	if f.Shape == nil {
		return f.Name
	}
	return f.Name + strings.ReplaceAll(fmt.Sprint(f.Shape), " ", "x")
}

// partsText shows the first parts only, since a full action can have hundreds.
func partsText(parts []envs.Part) string {
	const most = 12
	text := joined(parts[:min(len(parts), most)], func(p envs.Part) string {
		if p.Choices > 0 {
			return fmt.Sprintf("%s (%d choices)", p.Name, p.Choices)
		}
		return fmt.Sprintf("%s (%.12g to %.12g)", p.Name, p.Low, p.High)
	})
	if len(parts) > most {
		text += fmt.Sprintf(" and %d more", len(parts)-most)
	}
	return text
}

func joined[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}
