// Package schedule reads time rules and finds their slots. Nothing in it reads the clock.
package schedule

import "time"

// Rule is a series of slots. It is safe for concurrent use.
type Rule interface {
	// Next gives the first slot strictly after the instant, in the rule's zone, or false once the rule has ended.
	Next(after time.Time) (time.Time, bool)
}

// Timetable is the union of its rules, which are all read in Zone. Without rules it has no slots.
type Timetable struct {
	Zone  *time.Location
	Rules []Rule
}

// Next gives the first slot of any rule strictly after the instant, or false once all have ended.
func (t *Timetable) Next(after time.Time) (time.Time, bool) {
	var first time.Time
	found := false
	for _, rule := range t.Rules {
		if slot, ok := rule.Next(after); ok && (!found || slot.Before(first)) {
			first, found = slot, true
		}
	}
	return first, found
}

// Last gives the latest slot in (after, until]. It bisects, so the number of slots between them hardly matters.
func (t *Timetable) Last(after, until time.Time) (time.Time, bool) {
	last, ok := t.nextUntil(after, until)
	if !ok {
		return time.Time{}, false
	}
	for {
		following, ok := t.nextUntil(last, until)
		if !ok {
			return last, true
		}
		last = following
		middle := last.Add(until.Sub(last) / 2)
		if slot, ok := t.nextUntil(middle, until); ok {
			last = slot
		} else {
			until = middle
		}
	}
}

// Previous gives the latest slot at or before the instant, looking back as far as a leap day's slot needs.
func (t *Timetable) Previous(until time.Time) (time.Time, bool) {
	for reach := time.Minute; reach < 100_000*time.Hour; reach *= 40 {
		if slot, ok := t.Last(until.Add(-reach), until); ok {
			return slot, true
		}
	}
	return t.Last(until.AddDate(-8, 0, 0), until)
}

func (t *Timetable) nextUntil(after, until time.Time) (time.Time, bool) {
	slot, ok := t.Next(after)
	return slot, ok && !slot.After(until)
}

// TwiceADay reports whether two slots can ever fall on one local day.
// A fixed time that a clock change repeats or moves counts once.
func (t *Timetable) TwiceADay() bool {
	crons := make([]*cronRule, 0, len(t.Rules))
	for _, rule := range t.Rules {
		if cron, ok := rule.(*cronRule); ok {
			crons = append(crons, cron)
		}
	}
	return cronsTwiceADay(crons) || len(crons) < len(t.Rules) && t.walkFindsTwiceADay()
}

// walkFindsTwiceADay serves rules that offer only Next. In 28 years every date meets every weekday.
func (t *Timetable) walkFindsTwiceADay() bool {
	start := time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)
	end := start.AddDate(28, 0, 0)
	var previousDay string
	for slot, ok := t.Next(start); ok && slot.Before(end); slot, ok = t.Next(slot) {
		day := slot.Format(time.DateOnly)
		if day == previousDay {
			return true
		}
		previousDay = day
	}
	return false
}
