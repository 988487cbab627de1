package cli

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"runner/runner/workspace"
	"runner/spec"
)

// finding is a diagnostic as it is reported. Its JSON is a public interface.
type finding struct {
	Path     string        `json:"path"`
	Line     int           `json:"line"`
	Column   int           `json:"column"`
	Severity spec.Severity `json:"severity"`
	Rule     string        `json:"rule"`
	Message  string        `json:"message"`

	source string
}

func findingsOf(w *workspace.Workspace, problems spec.Diagnostics) []finding {
	findings := make([]finding, len(problems))
	for i, d := range problems {
		findings[i] = finding{shownPath(w, d.At.File), d.At.Line, d.At.Column, d.Severity, d.Rule, spec.MaskKnown(d.Message), d.At.File.Line(d.At.Line)}
	}
	return findings
}

var formats = map[string]func(io.Writer, []finding) error{
	"text":   printText,
	"json":   func(out io.Writer, findings []finding) error { return printJSON(out, findings...) },
	"github": printAnnotations,
	"sarif":  printSARIF,
}

func printDiagnostics(out io.Writer, w *workspace.Workspace, problems spec.Diagnostics) {
	_ = printText(out, findingsOf(w, problems)) // there is nowhere else to say it
}

func printText(out io.Writer, findings []finding) error {
	const context = 80
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%s:%d:%d: %s: %s [%s]\n", f.Path, f.Line, f.Column, f.Severity, f.Message, f.Rule)
		// Masking a very long line for each of its many problems would take quadratic time.
		if f.source != "" && len(f.source) <= 64*context {
			line := []rune(strings.ReplaceAll(spec.MaskLine(f.source), "\t", " "))
			column := min(f.Column-1, len(line))
			lead := string(line[max(column-context, 0):column])
			fmt.Fprintf(&text, "%5d | %s\n      | %s^\n", f.Line, lead+string(line[column:min(column+context, len(line))]),
				strings.Repeat(" ", runewidth.StringWidth(lead)))
		}
		if f.Severity == spec.Warning {
			fmt.Fprintf(&text, "      = if it is meant, add the comment %s\n", spec.SilenceComment(f.Rule))
		}
	}
	_, err := io.WriteString(out, printable(text.String()))
	return err
}

// printAnnotations writes GitHub Actions' workflow commands.
func printAnnotations(out io.Writer, findings []finding) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "::%s file=%s,line=%d,col=%d,title=%s::%s\n", f.Severity, property.Replace(f.Path), f.Line, f.Column, f.Rule, data.Replace(f.Message))
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// The part of SARIF 2.1.0 that is used.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules,omitempty"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID string `json:"id"`
	}
	sarifResult struct {
		RuleID  string        `json:"ruleId"`
		Level   spec.Severity `json:"level"`
		Message struct {
			Text string `json:"text"`
		} `json:"message"`
		Locations [1]struct {
			PhysicalLocation struct {
				ArtifactLocation struct {
					URI string `json:"uri"`
				} `json:"artifactLocation"`
				Region struct {
					StartLine   int `json:"startLine"`
					StartColumn int `json:"startColumn"`
				} `json:"region"`
			} `json:"physicalLocation"`
		} `json:"locations"`
	}
)

func printSARIF(out io.Writer, findings []finding) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(findings))}
	driver := &run.Tool.Driver
	driver.Name, driver.Version = "runner", version()
	for i, f := range findings {
		result := &run.Results[i]
		result.RuleID, result.Level, result.Message.Text = f.Rule, f.Severity, f.Message
		address := url.URL{Path: f.Path}
		if strings.HasPrefix(f.Path, "/") {
			address.Scheme = "file"
		}
		place := &result.Locations[0].PhysicalLocation
		place.ArtifactLocation.URI, place.Region.StartLine, place.Region.StartColumn = address.String(), f.Line, f.Column
		if !slices.Contains(driver.Rules, sarifRule{f.Rule}) {
			driver.Rules = append(driver.Rules, sarifRule{f.Rule})
		}
	}
	return printJSON(out, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}
