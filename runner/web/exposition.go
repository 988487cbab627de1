package web

import (
	"fmt"
	"strconv"
	"strings"
)

// exposition writes Prometheus's text format. The client library would add 2.5 MB to the binary for this alone.
type exposition struct {
	strings.Builder
	name string
}

// family begins a metric, whose samples follow.
func (e *exposition) family(name, kind, help string) {
	e.name = name
	fmt.Fprintf(e, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(name, value string) string {
	return name + `="` + labelEscaper.Replace(strings.ToValidUTF8(value, "\uFFFD")) + `"`
}

func (e *exposition) sample(value float64, labels ...string) { e.line("", value, labels) }

func (e *exposition) line(suffix string, value float64, labels []string) {
	e.WriteString(e.name + suffix)
	if len(labels) > 0 {
		e.WriteString("{" + strings.Join(labels, ",") + "}")
	}
	e.WriteString(" " + decimal(value) + "\n")
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }

type histogram struct {
	// within counts the values that are at most each bound.
	bounds, within []float64
	count, sum     float64
}

func newHistogram(bounds ...float64) *histogram {
	return &histogram{bounds: bounds, within: make([]float64, len(bounds))}
}

func (h *histogram) observe(value float64) {
	h.count, h.sum = h.count+1, h.sum+value
	for i, bound := range h.bounds {
		if value <= bound {
			h.within[i]++
		}
	}
}

func (e *exposition) histogram(h *histogram, labels ...string) {
	for i, bound := range h.bounds {
		e.line("_bucket", h.within[i], append(labels, label("le", decimal(bound))))
	}
	e.line("_bucket", h.count, append(labels, label("le", "+Inf")))
	e.line("_sum", h.sum, labels)
	e.line("_count", h.count, labels)
}
