package schedule

import (
	"testing"
	"time"
)

func FuzzParse(f *testing.F) {
	for i, seed := range []string{"0 9 * * MON-FRI", "*/5 22-2 1,15 jan-mar *", "@daily", "0 0 12 L-3 * ?", "0 15 10 ? * 6#3 2027-2029",
		"0 0 9 LW * ?", "30 2 29 2 *", "every 90m", "every 1d12h", "at 2027-03-01 15:00", "FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=-1;BYHOUR=8",
		"DTSTART:20270101T090000\nRRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=5", "FREQ=MINUTELY;INTERVAL=7;BYHOUR=3;UNTIL=20280101T000000Z"} {
		f.Add(seed, uint8(i))
	}
	zone, err := LoadZone("Europe/Berlin")
	if err != nil {
		f.Fatal(err)
	}
	start := time.Date(2027, 3, 27, 12, 0, 0, 0, zone) // the day before a clock change
	f.Fuzz(func(t *testing.T, expr string, dialect uint8) {
		rule, err := Parse(expr, Options{Zone: zone, Dialect: []Dialect{"", "quartz", "spring"}[dialect%3], Start: start})
		if err != nil {
			return
		}
		after := start
		for range 3 {
			next, coming := rule.Next(after)
			if !coming {
				return
			}
			if again, _ := rule.Next(next.Add(-time.Nanosecond)); !next.After(after) || !again.Equal(next) {
				t.Fatalf("after %v comes %v, but from just before that, %v", after, next, again)
			}
			after = next
		}
	})
}
