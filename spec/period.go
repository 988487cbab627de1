package spec

import (
	"fmt"
	"time"
)

// Period is a value of once_per.
type Period string

// The periods.
const (
	PerRun   Period = "run"
	PerHour  Period = "hour"
	PerDay   Period = "day"
	PerWeek  Period = "week"
	PerMonth Period = "month"
)

// Of names the local period that holds t. It is empty for PerRun.
func (p Period) Of(t time.Time) string {
	switch p {
	case PerHour:
		return t.Format("2006-01-02T15Z07:00") // an hour that the clock repeats is two hours
	case PerDay:
		return t.Format(time.DateOnly)
	case PerWeek:
		year, week := t.ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, week)
	case PerMonth:
		return t.Format("2006-01")
	default:
		return ""
	}
}

// Start is when the period that holds t began.
func (p Period) Start(t time.Time) time.Time {
	year, month, day := t.Date()
	hour := 0
	switch p {
	case PerHour:
		hour = t.Hour()
	case PerWeek:
		day -= (int(t.Weekday()) + 6) % 7
	case PerMonth:
		day = 1
	default:
	}
	return time.Date(year, month, day, hour, 0, 0, 0, t.Location())
}
