package alert

import "testing"

func TestCauseIgnoresWhatVariesBetweenRuns(t *testing.T) {
	for _, c := range []struct {
		first, second string
		same          bool
	}{
		{"team: queued behind run 99", "team: queued behind run 100", true},
		{"part 1 of 3: refused", "part 120 of 300: refused", true},
		{"read tcp 127.0.0.1:40312: reset", "read tcp 127.0.0.1:51877: reset", true},
		{"the oldest 7 were dropped", "the oldest 250 were dropped", true},
		{"example.com answered 503", "example.com answered 401", false},
		{"team: refused", "ops: refused", false},
	} {
		if same := causeOf(c.first) == causeOf(c.second); same != c.same {
			t.Errorf("%q and %q are one cause: got %v, want %v", c.first, c.second, same, c.same)
		}
	}
}
