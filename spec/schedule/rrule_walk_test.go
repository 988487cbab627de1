package schedule

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/teambition/rrule-go"
)

var zonesWithOddChanges = []string{"America/New_York", "Europe/Berlin", "America/Santiago", "Africa/Cairo", "Australia/Lord_Howe"}

// walkReadings goes minute by minute. A rule that keeps its pace fires whenever the clock matches;
// any other fires when the clock first reaches or passes a match.
func walkReadings(from, until time.Time, keepsPace bool, matches func(wallTime) bool) (slots []time.Time) {
	highest := readingAt(from, from.Location())
	for now := from.Add(time.Minute); now.Before(until); now = now.Add(time.Minute) {
		reading := readingAt(now, now.Location())
		fires := keepsPace && matches(reading)
		for !keepsPace && highest < reading {
			highest += 60
			fires = fires || matches(highest)
		}
		if fires {
			slots = append(slots, now)
		}
	}
	return slots
}

// aroundClockChanges calls check with the days around each change of 2027, in each zone.
func aroundClockChanges(check func(from, until time.Time)) {
	for _, name := range zonesWithOddChanges {
		for _, month := range []time.Month{time.January, time.July} {
			_, change := time.Date(2027, month, 15, 0, 0, 0, 0, must(LoadZone(name))).ZoneBounds()
			check(change.Add(-30*time.Hour), change.Add(30*time.Hour))
		}
	}
}

// checkSlots asks from just before each slot, from the slot before it, and from a random instant between.
func checkSlots(t *testing.T, random *rand.Rand, rule Rule, from time.Time, slots []time.Time) {
	t.Helper()
	for _, want := range slots {
		between := from.Add(time.Duration(random.Int64N(int64(want.Sub(from)))))
		for _, after := range []time.Time{from, between, want.Add(-1)} {
			if got, _ := rule.Next(after); !got.Equal(want) {
				t.Fatalf("%q in %s after %s: got %s, want %s", Describe(rule), from.Location(), after, got, want)
			}
		}
		from = want
	}
}

func TestEveryAgreesWithAWalk(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	aroundClockChanges(func(from, until time.Time) {
		for _, minutes := range []wallTime{5, 20, 45, 60, 90, 120, 360, 1440} {
			rule := must(Parse(fmt.Sprintf("every %dm", minutes), Options{Zone: from.Location()}))
			matches := func(reading wallTime) bool { return reading%(minutes*60) == 0 }
			checkSlots(t, random, rule, from, walkReadings(from, until, minutes <= 60, matches))
		}
	})
}

// iterate gives rrule-go's plain iteration from DTSTART, which in UTC yields bare clock readings.
func iterate(expr string) rrule.Next {
	return must(rrule.NewRRule(*must(rrule.StrToROption(expr)))).Iterator()
}

func TestRRuleAgreesWithAWalkAcrossClockChanges(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	aroundClockChanges(func(from, until time.Time) {
		for range 12 {
			interval := 1 + random.IntN(90)
			parts, keepsPace := fmt.Sprint("MINUTELY;INTERVAL=", interval), interval <= 60
			switch random.IntN(3) {
			case 0:
				parts, keepsPace = fmt.Sprint("HOURLY;INTERVAL=", 1+interval%3), interval%3 == 0
			case 1:
				parts, keepsPace = fmt.Sprintf("DAILY;BYHOUR=%d,%d", random.IntN(2)*23, 1+random.IntN(2)), false
			}
			start := from.Add(-time.Duration(200+random.IntN(5000)) * time.Minute)
			expr := start.Format("DTSTART:20060102T150405") + "\nRRULE:FREQ=" + parts
			readings := map[wallTime]bool{}
			next := iterate(expr)
			for reading, _ := next(); reading.Before(until.AddDate(0, 0, 1)); reading, _ = next() {
				readings[wallTime(reading.Unix())] = true
			}
			slots := walkReadings(from, until, keepsPace, func(reading wallTime) bool { return readings[reading] })
			checkSlots(t, random, must(Parse(expr, Options{Zone: from.Location()})), from, slots)
		}
	})
}

func drawRRule(random *rand.Rand) string {
	pick := func(choices string) string {
		all := strings.Fields(choices)
		return all[random.IntN(len(all))]
	}
	name := frequencyNames[random.IntN(len(frequencyNames))]
	start := time.Unix(1.5e9+random.Int64N(3e8), 0).UTC()
	weekStart := random.IntN(7)
	options := []string{"INTERVAL=2 INTERVAL=7 INTERVAL=13", "BYHOUR=0,23 BYHOUR=9", "BYMINUTE=5,6", "BYSECOND=0,31", "BYSETPOS=1,-1 BYSETPOS=2 BYSETPOS=-3"}
	days := "BYDAY=MO BYDAY=SU,WE,SA BYMONTHDAY=1,-1 BYMONTHDAY=31 BYMONTH=2,12 BYDAY=FR;BYMONTHDAY=13"
	switch name {
	case "WEEKLY":
		// rrule-go counts the first week's positions from DTSTART rather than from the week's start.
		start = start.AddDate(0, 0, weekStart-int(start.Weekday()))
	case "MONTHLY":
		days += " BYDAY=2TU,-1FR BYDAY=5SA"
	case "YEARLY":
		days += " BYDAY=20MO,-2TH BYMONTH=3;BYDAY=-1SU BYYEARDAY=60,-1,366 BYWEEKNO=1,20 BYWEEKNO=-1;BYDAY=SU,MO"
	}
	parts := []string{"FREQ=" + name, "WKST=" + weekdayCodes[weekStart], fmt.Sprint("COUNT=", 1+random.IntN(25))}
	for _, choices := range append(options, days) {
		if random.IntN(3) == 0 || choices == days && random.IntN(2) == 0 {
			parts = append(parts, pick(choices))
		}
	}
	return start.Format("DTSTART:20060102T150405") + "\nRRULE:" + strings.Join(parts, ";")
}

func TestRRuleAgreesWithPlainIteration(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	const draws = 400
	compared := 0
	for i := range draws {
		expr, zone := drawRRule(random), must(LoadZone(zonesWithOddChanges[i%len(zonesWithOddChanges)]))
		rule, err := Parse(expr, Options{Zone: zone})
		if err != nil {
			continue // rrule-go may never return from a rule that cannot fire.
		}
		var slots []time.Time
		next := iterate(expr)
		reading, more := next()
		for ; more && reading.Year() < 2200; reading, more = next() {
			slots = append(slots, firstInstant(wallTime(reading.Unix()), zone))
		}
		slots = slices.CompactFunc(slots, time.Time.Equal)
		checkSlots(t, random, rule, instant("2017-01-01T00:00:00Z").In(zone), slots)
		if extra, ok := rule.Next(slots[len(slots)-1]); ok && extra.Year() < 2200 {
			t.Fatalf("%q in %s goes on to %s", expr, zone, extra)
		}
		compared++
	}
	if compared < draws*3/4 {
		t.Errorf("only %d of %d rules could fire", compared, draws)
	}
}
