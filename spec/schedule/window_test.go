package schedule

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"runner/spec/calendar"
)

// drawnWindow is a window as plain numbers, which the walk judges without the code under test.
type drawnWindow struct {
	firstDay, dayCount int // from Sunday as 0
	start, length      int // in minutes
	step               int // of its own schedule, or 0
}

func (w drawnWindow) holds(at time.Time) bool {
	return (int(at.Weekday())-w.firstDay+7)%7 < w.dayCount && (at.Hour()*60+at.Minute()-w.start+1440)%1440 < w.length
}

func drawWindow(random *rand.Rand) drawnWindow {
	// Most edges lie near the hours in which clocks change.
	return drawnWindow{random.IntN(7), min(7, 1+random.IntN(10)), (1320 + 15*random.IntN(28)) % 1440,
		[]int{15, 30, 45, 60, 90, 600, 1410, 1440}[random.IntN(8)], []int{0, 0, 1, 7, 20, 60}[random.IntN(6)]}
}

func (w drawnWindow) build(zone string) (window Window) {
	window.Days = must(calendar.ParseSet(fmt.Sprintf("%d-%d", w.firstDay, (w.firstDay+w.dayCount-1)%7)))
	if end := (w.start + w.length) % 1440; w.length < 1440 {
		window.Between = must(ParseHours(fmt.Sprintf("%d:%02d-%d:%02d", w.start/60, w.start%60, end/60, end%60)))
	}
	if w.step > 0 {
		window.Rules = timetable(zone, everyMinutes(w.step)).Rules
	}
	return window
}

func everyMinutes(step int) string {
	if step == 60 {
		return "0 * * * *"
	}
	return fmt.Sprintf("*/%d * * * *", step)
}

func TestWindowsAgreeWithAWalkAcrossClockChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	us, _ := calendar.Builtin("us")
	for _, zone := range []string{"America/New_York", "Europe/Berlin", "America/Santiago", "Africa/Cairo", "Australia/Lord_Howe"} {
		for _, season := range []string{"2027-01-15", "2027-07-15"} {
			_, change := must(time.ParseInLocation(time.DateOnly, season, must(LoadZone(zone)))).ZoneBounds()
			start, end := change.Add(-36*time.Hour), change.Add(36*time.Hour)
			for range 30 {
				step := []int{5, 13, 60}[random.IntN(3)]
				table := timetable(zone, everyMinutes(step))
				table.Calendar, table.Days = us, []calendar.Set{0, 0, calendar.Workdays, calendar.Offdays}[random.IntN(4)]
				table.From, table.Until = start.Add(time.Duration(random.IntN(600))*time.Minute), end.Add(-time.Duration(random.IntN(600))*time.Minute)
				var drawn []drawnWindow
				for i := range 1 + random.IntN(3) {
					drawn = append(drawn, drawWindow(random))
					table.Windows = append(table.Windows, drawn[i].build(zone))
				}
				var want []time.Time
				for at := table.From; !at.After(table.Until); at = at.Add(time.Minute) {
					i := slices.IndexFunc(drawn, func(w drawnWindow) bool { return w.holds(at) })
					if i >= 0 && (table.Days == 0 || us.Works(calendar.DayOf(at)) == (table.Days == calendar.Workdays)) &&
						at.Minute()%cmp.Or(drawn[i].step, step) == 0 {
						want = append(want, at)
					}
				}
				var got []time.Time
				for slot, ok := table.Next(start.Add(-time.Hour)); ok; slot, ok = table.Next(slot) {
					got = append(got, slot)
				}
				last, found := table.Previous(end)
				if !slices.EqualFunc(got, want, time.Time.Equal) || found != (len(want) > 0) || found && !last.Equal(want[len(want)-1]) || table.Fires() != found {
					t.Fatalf("%s %+v, days %q: got %v and last %v, want %v", zone, drawn, table.Days, got, last, want)
				}
			}
		}
	}
}

func yearEnd() (*Timetable, *countedRule) {
	rule := &countedRule{Rule: timetable("Asia/Shanghai", "* * * * * *").Rules[0]}
	cn, _ := calendar.Builtin("cn")
	return &Timetable{Zone: must(LoadZone("Asia/Shanghai")), Rules: []Rule{rule}, Calendar: cn,
		Days: must(calendar.ParseSet("last-workday-of-year")), Windows: []Window{{Between: must(ParseHours("17:00-18:00"))}}}, rule
}

func TestSearchSkipsWholeStretches(t *testing.T) {
	table, rule := yearEnd()
	if slot, _ := table.Next(instant("2027-01-01T00:00:00Z")); !slot.Equal(instant("2027-12-31T17:00:00+08:00")) || rule.calls > 3 {
		t.Errorf("got %s in %d calls", slot, rule.calls)
	}
}

func TestRareSlotsAreFound(t *testing.T) {
	table := timetable("UTC", "0 9 29 2 *;0 9 * * TUE")
	table.Days = must(calendar.ParseSet("mon"))
	if got := strings.Join(slotsAfter(table, instant("2027-01-01T00:00:00Z"), 3), " "); got != "2044-02-29T09:00:00Z 2072-02-29T09:00:00Z 2112-02-29T09:00:00Z" {
		t.Error(got)
	}
}

func BenchmarkNextAcrossAYear(b *testing.B) {
	table, _ := yearEnd()
	after := instant("2027-01-01T00:00:00Z")
	for b.Loop() {
		table.Next(after)
	}
}
