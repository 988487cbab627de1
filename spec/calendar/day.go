package calendar

import (
	"fmt"
	"strings"
	"time"
)

// Day is a date in no zone, as the number of days since 1970-01-01.
type Day int

const secondsPerDay = 24 * 60 * 60

// DayOf gives the date that a time has in its own zone.
func DayOf(t time.Time) Day { return date(t.Date()) }

func date(year int, month time.Month, day int) Day {
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

func newYear(year int) Day { return date(year, time.January, 1) }

func (d Day) utc() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// Year gives the day's year.
func (d Day) Year() int { return d.utc().Year() }

// Weekday gives the day of the week.
func (d Day) Weekday() time.Weekday { return d.utc().Weekday() }

func (d Day) weekend() bool { return d.Weekday() == time.Saturday || d.Weekday() == time.Sunday }

func parseDay(text string) (Day, error) {
	t, err := time.Parse(time.DateOnly, strings.TrimSpace(text))
	if err != nil {
		return 0, fmt.Errorf("%q is not a date such as 2027-02-05", text)
	}
	return DayOf(t), nil
}

// Range is the days from one to another, both included.
type Range struct{ first, last Day }

// ParseRange reads a date, or two with .. between them.
func ParseRange(text string) (r Range, err error) {
	first, last, isRange := strings.Cut(text, "..")
	if !isRange {
		last = first
	}
	if r.first, err = parseDay(first); err == nil {
		r.last, err = parseDay(last)
	}
	switch {
	case err != nil:
		return Range{}, fmt.Errorf("%w; a range is written 2027-02-05..2027-02-12", err)
	case r.last < r.first:
		return Range{}, fmt.Errorf("%q ends before it begins; write the earlier date first", text)
	}
	return r, nil
}
