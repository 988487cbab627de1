package schedule

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// drawnField is a random field with the values that it was built to mean.
type drawnField struct {
	text   string
	values map[int]bool
}

func (f drawnField) starred() bool { return f.text[0] == '*' }

// drawField favours the values at either end, where clock changes happen.
func drawField(random *rand.Rand, lowest, count, wildcardPercent int) drawnField {
	draw := func() int {
		if random.IntN(2) == 0 {
			return (count - 1 + random.IntN(5)) % count
		}
		return random.IntN(count)
	}
	values := map[int]bool{}
	var terms []string
	for range 1 + random.IntN(2) {
		from, length, step := draw(), 0, 1
		term := fmt.Sprint(lowest + from)
		switch {
		case random.IntN(100) < wildcardPercent:
			from, length, term = 0, count-1, "*"
		case random.IntN(2) == 0:
			length = random.IntN(count)
			term += fmt.Sprint("-", lowest+(from+length)%count)
		}
		if length > 0 && random.IntN(2) == 0 {
			step += random.IntN(count / 2)
			term += fmt.Sprint("/", step)
		}
		for i := 0; i <= length; i += step {
			values[lowest+(from+i)%count] = true
		}
		terms = append(terms, term)
	}
	return drawnField{strings.Join(terms, ","), values}
}

type drawnCron struct{ minute, hour, day, weekday drawnField }

func (c drawnCron) String() string {
	return strings.Join([]string{c.minute.text, c.hour.text, c.day.text, "*", c.weekday.text}, " ")
}

func (c drawnCron) matches(reading time.Time) bool {
	if !c.minute.values[reading.Minute()] || !c.hour.values[reading.Hour()] {
		return false
	}
	day, weekday := c.day.values[reading.Day()], c.weekday.values[int(reading.Weekday())]
	if c.day.starred() || c.weekday.starred() {
		return day && weekday
	}
	return day || weekday
}

// walk wakes every minute as Debian cron does: a fixed time runs when the clock first reaches or passes it.
func (c drawnCron) walk(minutes, readings []time.Time) []time.Time {
	var slots []time.Time
	reached := readings[0]
	for i := 1; i < len(minutes); i++ {
		due := false
		for reached.Before(readings[i]) {
			reached = reached.Add(time.Minute)
			due = due || c.matches(reached)
		}
		if c.minute.starred() || c.hour.starred() {
			due = c.matches(readings[i])
		}
		if due {
			slots = append(slots, minutes[i])
		}
	}
	return slots
}

func TestCronAgreesWithAWalkAcrossClockChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"America/New_York", "Europe/Berlin", "America/Santiago", "Africa/Cairo", "Australia/Lord_Howe"} {
		zone := must(LoadZone(name))
		for _, season := range []string{"2027-01-15", "2027-07-15", "2044-01-15", "2044-07-15"} {
			_, change := must(time.ParseInLocation(time.DateOnly, season, zone)).ZoneBounds()
			var minutes, readings []time.Time
			for minute := -30 * 60; minute <= 30*60; minute++ {
				now := change.Add(time.Duration(minute) * time.Minute)
				_, offset := now.Zone()
				minutes, readings = append(minutes, now), append(readings, now.UTC().Add(time.Duration(offset)*time.Second))
			}
			for range 40 {
				cron := drawnCron{drawField(random, 0, 60, 20), drawField(random, 0, 24, 20), drawField(random, 1, 31, 60), drawField(random, 0, 7, 50)}
				checkAgainstWalk(t, random, cron, minutes, cron.walk(minutes, readings))
			}
		}
	}
}

func checkAgainstWalk(t *testing.T, random *rand.Rand, cron drawnCron, minutes, slots []time.Time) {
	t.Helper()
	start, end, change := minutes[0], minutes[len(minutes)-1], minutes[len(minutes)/2]
	zone := start.Location()
	table := Timetable{Zone: zone, Rules: []Rule{must(Parse(cron.String(), Options{Zone: zone}))}}
	probes := append([]time.Time{start, change, change.Add(-time.Second)}, slots...)
	for range 20 {
		probes = append(probes, change.Add(time.Duration(random.Int64N(int64(4*time.Hour)))-2*time.Hour))
	}
	for i, probe := range probes {
		passed, _ := slices.BinarySearchFunc(slots, probe.Add(time.Nanosecond), time.Time.Compare)
		next, ok := table.nextUntil(probe, end)
		if ok != (passed < len(slots)) || ok && !next.Equal(slots[passed]) {
			t.Fatalf("%q in %s: Next(%s) = %s, but the walk goes on with %v", cron, zone, probe, next, slots[passed:min(passed+1, len(slots))])
		}
		if i > 3 && i < len(probes)-5 {
			continue
		}
		last, ok := table.Last(start, probe)
		if ok != (passed > 0) || ok && !last.Equal(slots[passed-1]) {
			t.Fatalf("%q in %s: Last(%s) = %s, but the walk ends with %v", cron, zone, probe, last, slots[max(passed-1, 0):passed])
		}
	}
}
