package schedule

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func timetable(zoneName, exprs string) *Timetable {
	table := &Timetable{Zone: must(LoadZone(zoneName))}
	for expr := range strings.SplitSeq(exprs, ";") {
		table.Rules = append(table.Rules, must(Parse(expr, Options{Zone: table.Zone})))
	}
	return table
}

type countedRule struct {
	Rule
	calls int
}

func (r *countedRule) Next(after time.Time) (time.Time, bool) {
	r.calls++
	return r.Rule.Next(after)
}

func TestTimetableIsAUnion(t *testing.T) {
	got := slotsAfter(timetable("UTC", "0 0 0 1 1 ? 2020;0 9 * * *;0 8,9 * * *"), instant("2027-01-01T00:00:00Z"), 3)
	if want := []string{"2027-01-01T08:00:00Z", "2027-01-01T09:00:00Z", "2027-01-02T08:00:00Z"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	var empty Timetable
	if _, ok := empty.Last(time.Time{}, instant("2027-01-01T00:00:00Z")); ok || empty.TwiceADay() {
		t.Error("a timetable without rules has slots")
	}
}

func TestLastDoesNotWalk(t *testing.T) {
	until := instant("2027-01-08T08:00:00.5Z")
	for _, c := range []struct {
		expr     string
		back     time.Duration
		want     string
		maxCalls int
	}{
		{"0 9 * * *", time.Hour, "0001-01-01T00:00:00Z", 1},
		{"0 8 * * *", time.Hour, "2027-01-08T08:00:00Z", 2},
		{"* * * * * *", 7 * 24 * time.Hour, "2027-01-08T08:00:00Z", 50},
		{"* * * * * ? 2020", 100_000 * time.Hour, "2020-12-31T23:59:59Z", 70},
	} {
		rule := &countedRule{Rule: timetable("UTC", c.expr)}
		got, _ := (&Timetable{Zone: time.UTC, Rules: []Rule{rule}}).Last(until.Add(-c.back), until)
		if !got.Equal(instant(c.want)) || rule.calls > c.maxCalls {
			t.Errorf("%q: got %s in %d calls, want %s in %d", c.expr, got, rule.calls, c.want, c.maxCalls)
		}
	}
}

func TestTwiceADay(t *testing.T) {
	for _, c := range []struct {
		zone, exprs string
		want        bool
	}{
		{"America/New_York", "30 1 * * *", false},
		{"America/New_York", "30 2 * * *", false},
		{"America/New_York", "0 */24 * * *", false},
		{"America/Havana", "0 */24 * * *", true},
		{"UTC", "0 8,20 29 2 *", true},
		{"UTC", "0,30 0 8 * * ?", true},
		{"UTC", "0 8 * * 1-5;0 10 * * 6,0", false},
		{"UTC", "0 8 * * *;0 8 1 * *", false},
		{"UTC", "0 8 * * 1;0 10 13 * *", true},
		{"UTC", "0 0 8 * * ? 2027;0 0 9 * * ? 2028", false},
	} {
		if got := timetable(c.zone, c.exprs).TwiceADay(); got != c.want {
			t.Errorf("%q in %s: got %t", c.exprs, c.zone, got)
		}
	}
}
