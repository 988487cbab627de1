package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"runner/runner/workspace"
	"runner/spec"
)

func (a *app) validateCommand() *cobra.Command {
	var strict bool
	command := &cobra.Command{
		Use:   "validate [PATH…]",
		Short: "Find every problem that can be known before a run",
		Long:  "Find every problem that can be known before a run. It needs no network, secrets or state.",
		Example: `  runner validate
  runner validate jobs.d/news-digest.yaml`,
		RunE: func(_ *cobra.Command, paths []string) error { return a.validate(paths, strict) },
	}
	command.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	return command
}

type diagnosticJSON struct {
	Path     string        `json:"path"`
	Line     int           `json:"line"`
	Column   int           `json:"column"`
	Severity spec.Severity `json:"severity"`
	Rule     string        `json:"rule"`
	Message  string        `json:"message"`
}

func (a *app) validate(paths []string, strict bool) error {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // nearly all that is allocated is soon garbage
	selections, err := workspace.Select(a.workspace, paths)
	if err != nil {
		return usageError(err)
	}
	jobs, errors, warnings := 0, 0, 0
	for _, selected := range selections {
		problems := selected.Load(selected.Loader(), selected.Files, func(_ int, job *spec.Job) spec.Diagnostics { return job.Advise(a.now()) })
		jobs += len(selected.Files)
		var lines []diagnosticJSON
		for _, d := range problems {
			if d.Severity == spec.Error {
				errors++
			} else {
				warnings++
			}
			lines = append(lines, diagnosticJSON{shownPath(selected.Workspace, d.At.File), d.At.Line, d.At.Column, d.Severity, d.Rule, d.Message})
		}
		if !a.json {
			printDiagnostics(a.stdout, selected.Workspace, problems)
		} else if err := printJSON(a.stdout, lines...); err != nil {
			return err
		}
	}
	if !a.json {
		fmt.Fprintf(a.stderr, "%s checked: %s, %s\n", count(jobs, "job"), count(errors, "error"), count(warnings, "warning"))
	}
	if errors > 0 || strict && warnings > 0 {
		return &exitError{code: exitFailed}
	}
	return nil
}

// shownPath is one that an editor can open from the working directory.
func shownPath(w *workspace.Workspace, file *spec.File) string {
	path := w.Path(file.Path)
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

func printDiagnostics(out io.Writer, w *workspace.Workspace, problems spec.Diagnostics) {
	var text strings.Builder
	for _, d := range problems {
		fmt.Fprintf(&text, "%s:%d:%d: %s: %s [%s]\n", shownPath(w, d.At.File), d.At.Line, d.At.Column, d.Severity, d.Message, d.Rule)
		const before, after = 80, 80
		line := []rune(strings.ReplaceAll(spec.MaskLine(d.At.File.Line(d.At.Line)), "\t", " "))
		if len(line) == 0 {
			continue
		}
		column := min(d.At.Column-1, len(line))
		lead := string(line[max(column-before, 0):column])
		fmt.Fprintf(&text, "%5d | %s\n      | %s^\n", d.At.Line, lead+string(line[column:min(column+after, len(line))]),
			strings.Repeat(" ", runewidth.StringWidth(lead)))
	}
	fmt.Fprint(out, printable(text.String()))
}
