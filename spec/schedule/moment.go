package schedule

import (
	"fmt"
	"strings"
	"time"
)

// Moment is a time as a person wrote it: an instant, or a whole local day. First and Last are both part of it.
type Moment struct{ First, Last time.Time }

// WholeDay reports whether only a date was written.
func (m Moment) WholeDay() bool { return m.Last.After(m.First) }

// ParseMoment reads an RFC 3339 time, or a date with or without a time of day in the zone.
// A time that the clocks skip is the first instant after the gap, and one that they repeat is its first pass.
func ParseMoment(text string, zone *time.Location) (Moment, error) {
	place := func(reading time.Time) time.Time { return firstInstant(wallTime(reading.Unix()), zone).In(zone) }
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return Moment{place(day), place(day.AddDate(0, 0, 1)).Add(-time.Nanosecond)}, nil
	}
	joined := strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{"2006-01-02T15:04", "2006-01-02T15:04:05"} {
		if reading, err := time.Parse(layout, joined); err == nil {
			return Moment{place(reading), place(reading)}, nil
		}
		if at, err := time.Parse(layout+"Z07:00", joined); err == nil {
			return Moment{at.In(zone), at.In(zone)}, nil
		}
	}
	return Moment{}, fmt.Errorf("%q is not a date or time; write 2027-03-01, 2027-03-01 15:00 or 2027-03-01T15:00:00+08:00", text)
}
