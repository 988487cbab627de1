package spec

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// value is a YAML node with its file, since one entry can be merged from a job and the config.
type value struct {
	node *yaml.Node
	file *File
}

func (v value) pos() Pos { return Pos{File: v.file, Line: v.node.Line, Column: v.node.Column} }

func (v value) child(node *yaml.Node) value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return value{node, v.file}
}

func (v value) isNull() bool { return v.node.Kind == yaml.ScalarNode && v.node.Tag == "!!null" }

func (v value) describe() string {
	switch {
	case v.node.Kind == yaml.MappingNode:
		return "a mapping"
	case v.node.Kind == yaml.SequenceNode:
		return "a list"
	case v.isNull():
		return "nothing"
	}
	return strconv.Quote(v.node.Value)
}

// field is one key of a mapping.
type field struct {
	name  string
	at    Pos
	value value
}

type fields []field

func (fs fields) find(name string) (field, bool) {
	for _, f := range fs {
		if f.name == name {
			return f, true
		}
	}
	return field{}, false
}

// over adds the keys of base that fs does not have.
func (fs fields) over(base fields) fields {
	taken := make(map[string]bool, len(fs))
	for _, f := range fs {
		taken[f.name] = true
	}
	merged := slices.Clip(fs)
	for _, f := range base {
		if !taken[f.name] {
			merged = append(merged, f)
		}
	}
	return merged
}

// parseYAML reads a file's only document. The value has no node if the file holds nothing.
func parseYAML(file *File) (value, Diagnostics) {
	var root value
	for documents := yaml.NewDecoder(strings.NewReader(file.Text)); ; {
		var document yaml.Node
		err := documents.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err != nil {
			return value{}, Diagnostics{syntaxProblem(file, err)}
		}
		next := value{document.Content[0], file}
		switch {
		case next.isNull():
		case root.node != nil:
			return value{}, Diagnostics{Errorf(next.pos(), "syntax", "this is a second YAML document; give each job its own file")}
		default:
			root = next
		}
	}
}

var syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

// syntaxSlips are the usual reasons why a line is not YAML. The first group is the culprit.
var syntaxSlips = []struct {
	pattern *regexp.Regexp
	fix     string
}{
	{regexp.MustCompile(`^[\s-]*(?:\w+:\s+)?\[?([*@][^"']*)$`), `put a value that starts with * or @ in quotes, as in schedule: "*/5 * * * *"`},
	{regexp.MustCompile(`^[^"'#]*[{\[][^"'#]*(\$\{)`), `inside {…} or […], put a variable in quotes, as in "${NAME}"`},
	{regexp.MustCompile(`^[^"'#]*(?:[:,-]\s|\[)\s*(\{\{)`), `put a template in quotes, as in "{{.date}}"`},
	{regexp.MustCompile(`^[\s-]*\w+(：)`), "this colon is full-width; write a plain colon and a space"},
	{regexp.MustCompile(`^ *(\t)`), "indent with spaces, not tabs"},
}

func syntaxProblem(file *File, err error) Diagnostic {
	at, reason := file.Start(), err.Error()
	if match := syntaxError.FindStringSubmatch(reason); match != nil {
		line, _ := strconv.Atoi(match[1])
		at.Line, reason = max(line, 1), match[2]
	}
	// The parser's line can be one off in either direction.
	for _, n := range []int{at.Line, at.Line + 1, at.Line - 1} {
		line := file.Line(n)
		for _, slip := range syntaxSlips {
			if match := slip.pattern.FindStringSubmatchIndex(line); match != nil {
				at.Line, at.Column = n, utf8.RuneCountInString(line[:match[2]])+1
				return Errorf(at, "syntax", "%s", slip.fix)
			}
		}
	}
	line := file.Line(at.Line)
	at.Column += len(line) - len(strings.TrimLeft(line, " "))
	return Errorf(at, "syntax", "this is not valid YAML: %s; check the quotes, brackets and indentation from here on", reason)
}
