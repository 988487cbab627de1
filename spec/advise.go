package spec

import (
	"slices"
	"time"
)

// calendarNotice is how long before a calendar's data runs out Advise says so.
const calendarNotice = 30 * 24 * time.Hour

// Advise gives the warnings about a job that loaded. Some depend on the clock, so they are no part of loading.
func (j *Job) Advise(now time.Time) (advice Diagnostics) {
	warn := func(at Pos, rule, format string, args ...any) {
		warning := Errorf(at, rule, format, args...)
		warning.Severity = Warning
		advice = append(advice, warning)
	}
	table := j.Timetable
	for i, w := range j.Windows {
		if !table.FiresIn(i) {
			warn(w.at, "schedule", "the window never has a slot: its schedule misses it, or the job's days or an earlier window take all its time")
		}
	}
	if len(j.Schedule) > 0 && len(j.Windows) > 0 && j.Tiers == nil && !slices.ContainsFunc(j.Windows, func(w window) bool { return len(w.Schedule) == 0 }) {
		warn(j.Schedule[0].at, "schedule", "no window uses this schedule, and a job fires only inside its windows; to use it at all other times, add {} as the last window")
	}
	if !table.Until.IsZero() && now.After(table.Until) {
		warn(j.Valid.Until.at, "ended", "the job has ended: it was valid until %s", j.Valid.Until.text)
		return advice
	}
	if _, coming := table.Next(now); !coming && table.Scheduled() {
		at, _ := j.firstRule()
		if last, ok := table.Last(time.Unix(0, 0), now); ok {
			warn(at, "ended", "the schedule has ended: its last slot was %s", table.Show(last))
		}
	}
	for _, at := range []time.Time{now, now.Add(calendarNotice)} {
		if !table.Until.IsZero() && at.After(table.Until) {
			at = table.Until
		}
		if why, guessed := table.Guessed(at); guessed {
			warn(j.Calendar.at, "calendar", "%s and runs are degraded; add that year's file under calendars in %s.yaml", why, configName)
			break
		}
	}
	return advice
}
