package spec

import (
	"slices"
	"strings"
)

// Warnf makes a diagnostic that does not stop a job.
func Warnf(at Pos, rule, format string, args ...any) Diagnostic {
	warning := Errorf(at, rule, format, args...)
	warning.Severity = Warning
	return warning
}

// SilenceComment is the comment that silences a rule's warnings in a job.
func SilenceComment(rule string) string { return "# runner: ignore " + rule }

var silencer = lazyPattern(`(?m)(?:^|\s)#\s*runner:\s*ignore\s+(.*)`)

// Silences reports whether a comment in the job's file or in the config silences a rule.
func (j *Job) Silences(rule string) bool {
	for _, file := range []*File{j.Files[0], j.Files[len(j.Files)-1]} {
		if !strings.Contains(file.Text, "runner:") {
			continue
		}
		for _, comment := range silencer().FindAllStringSubmatch(file.Text, -1) {
			if slices.Contains(strings.Fields(strings.ReplaceAll(comment[1], ",", " ")), rule) {
				return true
			}
		}
	}
	return false
}
