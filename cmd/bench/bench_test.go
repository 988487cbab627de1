package main

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestRecorderWantsEachPostOnce(t *testing.T) {
	r := newRecorder()
	defer r.server.Close()
	for posted, want := range map[string]string{
		"b a":   "",
		"a":     "of 2 posts, 1 were lost and 0 repeated; 0 other jobs posted",
		"a b b": "of 2 posts, 0 were lost and 1 repeated; 0 other jobs posted",
		"a b c": "of 2 posts, 0 were lost and 0 repeated; 1 other jobs posted",
	} {
		for job := range strings.FieldsSeq(posted) {
			r.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", strings.NewReader(`{"job":"`+job+`"}`)))
		}
		got := ""
		if _, err := r.take([]string{"a", "b"}); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", posted, got, want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	gives := func(values ...float64) sample {
		i := -1
		return func() (float64, error) { i++; return values[i%len(values)], nil }
	}
	fails := func() (float64, error) { return 0, errors.New("lost") }
	for want, r := range map[string]row{
		"2.0 ms | 8.0 ms | 1.0 ms | 0.250 | at most 0.25 | met": {ratio: 0.25, runner: gives(90, 1, 2), peer: gives(8), floor: gives(1)},
		"3.0 ms | 8.0 ms | - | 0.375 | at most 0.25 | missed":   {ratio: 0.25, runner: gives(3), peer: gives(8)},
		"3.0 ms | - | - | - | at most 0.25 | -":                 {ratio: 0.25, runner: gives(3)},
		"failed | 8.0 ms | - | - | at most 0.25 | -":            {ratio: 0.25, runner: fails, peer: gives(8)},
		"10.0 ms | - | - | - | under 10 ms | missed":            {limit: 10, runner: gives(10)},
	} {
		r.work, r.unit = "work", "ms"
		if got := r.measure(3, true).line(); got != "| work | "+want+" |\n" {
			t.Errorf("got %swant %s", got, want)
		}
	}
}
