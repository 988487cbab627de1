package spec

import (
	"fmt"
	"log/slog"
	"strings"
)

// Text is a YAML string whose ${VAR} references are resolved at run time, by Env.Text.
type Text string

// Secret is a Text that holds a credential. It masks itself wherever it is printed; Env.Secret reveals it.
type Secret struct{ text Text }

// NewSecret wraps text as it would be written in YAML.
func NewSecret(text string) Secret { return Secret{Text(text)} }

// IsZero reports whether the key was left out.
func (s Secret) IsZero() bool { return s.text == "" }

const masked = "***"

// Format masks the secret under every verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = f.Write([]byte(masked)) }

// MarshalText masks the secret in JSON and YAML.
func (Secret) MarshalText() ([]byte, error) { return []byte(masked), nil }

// LogValue masks the secret in logs.
func (Secret) LogValue() slog.Value { return slog.StringValue(masked) }

// Variable is one ${NAME} or ${NAME:-default}.
type Variable struct {
	Name       string `json:"name"`
	Default    string `json:"default,omitempty"`
	HasDefault bool   `json:"has_default,omitempty"`
}

// Segment is a stretch of a Text: a variable, or else literal characters.
type Segment struct {
	Literal  string
	Variable *Variable
}

var variableName = lazyPattern(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Segments cuts the text at its variables.
func (t Text) Segments() ([]Segment, error) {
	var segments []Segment
	literal := func(s string) {
		if s != "" {
			segments = append(segments, Segment{Literal: s})
		}
	}
	for rest := string(t); ; {
		before, after, found := strings.Cut(rest, "${")
		if !found {
			literal(rest)
			return segments, nil
		}
		if strings.HasSuffix(before, "$") {
			literal(before + "{")
			rest = after
			continue
		}
		inside, after, closed := strings.Cut(after, "}")
		name, fallback, hasDefault := strings.Cut(inside, ":-")
		if !closed || !variableName().MatchString(name) || strings.Contains(fallback, "${") {
			return nil, fmt.Errorf("a variable is written ${NAME} or ${NAME:-default}; for a literal ${ write $${")
		}
		literal(before)
		segments = append(segments, Segment{Variable: &Variable{Name: name, Default: fallback, HasDefault: hasDefault}})
		rest = after
	}
}
