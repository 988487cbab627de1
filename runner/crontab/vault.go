package crontab

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"runner/spec"
)

// vault keeps credentials out of the job files, by giving each a variable.
type vault struct {
	names  map[string]string // by value
	taken  map[string]bool
	saved  map[string]bool
	counts map[string]int
	// used are the variables of the job in hand.
	used []variable
}

// The prefix keeps a variable of the runner's own environment from winning over .env.
const variablePrefix = "CRON_"

func newVault(saved map[string]string) vault {
	v := vault{names: map[string]string{}, taken: map[string]bool{}, saved: map[string]bool{}, counts: map[string]int{}}
	for _, name := range slices.Sorted(maps.Keys(saved)) {
		if v.taken[name], v.saved[name] = true, true; strings.HasPrefix(name, variablePrefix) && !notInVariable().MatchString(name) {
			v.names[saved[name]] = name
		}
	}
	return v
}

var (
	notInVariable = pattern(`[^A-Z0-9_]+`)
	passwordName  = pattern(`(?i)(?:pass|passwd|password|_pwd|secret|token)$`)
	hidden        = pattern(`\$*\*+`) // a $ before a reference would escape it
)

func (v *vault) refer(label, secret string) string {
	name, known := v.names[secret]
	if !known {
		stem := variablePrefix + notInVariable().ReplaceAllString(strings.ToUpper(label), "_")
		for name = stem; v.taken[name]; name = fmt.Sprintf("%s_%d", stem, v.counts[stem]+1) {
			v.counts[stem]++
		}
		v.names[secret], v.taken[name] = name, true
	}
	v.used = append(v.used, variable{name, secret})
	return "${" + name + "}"
}

// value spells a variable's value, which is moved whole if it holds a credential.
func (v *vault) value(name, value string) quoted {
	if written := name + "=" + value; value != "" && (passwordName().MatchString(name) || spec.MaskLine(written) != written || spec.MaskKnown(value) != value) {
		return quoted(v.refer(name, value))
	}
	return quoted(literal(value))
}

// template spells a command or its input, with a reference in place of each credential.
func (v *vault) template(job, text string) quoted {
	var out strings.Builder
	masked, done := spec.MaskLine(text), 0
	for _, span := range hidden().FindAllStringIndex(masked, -1) {
		if start, end := span[0], span[1]; masked[start:end] != text[start:end] {
			out.WriteString(literal(text[done:start]) + v.refer(job+"_SECRET", text[start:end]))
			done = end
		}
	}
	return quoted(out.String() + literal(text[done:]))
}

// unsaved gives the variables of the job in hand that .env lacks so far.
func (v *vault) unsaved() (fresh []variable) {
	for _, used := range v.used {
		if !v.saved[used.name] {
			v.saved[used.name], fresh = true, append(fresh, used)
		}
	}
	return fresh
}
