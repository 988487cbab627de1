package spec

import (
	"fmt"
	"time"

	"runner/spec/schedule"
)

// Timing is the keys that say when a job runs. The loader turns them into the job's Timetable.
type Timing struct {
	Schedule    []located        `yaml:"schedule"`
	CronDialect schedule.Dialect `yaml:"cron_dialect" validate:"oneof=quartz spring"`
	Timezone    located          `yaml:"timezone"`
}

func (t *Timing) zone(d *decoder) *time.Location {
	if t.Timezone.at.File == nil {
		return time.UTC
	}
	zone, err := schedule.LoadZone(t.Timezone.text)
	if err != nil {
		d.errorf(t.Timezone.at, "timezone", "%v", err)
		return time.UTC
	}
	return zone
}

func (j *Job) resolveTiming(d *decoder) {
	j.Timetable = &schedule.Timetable{Zone: j.zone(d)}
	for i, expr := range j.Schedule {
		if expr.at.File == nil {
			continue
		}
		if i == 0 && j.Timezone.at.File == nil {
			d.errorf(expr.at, "timezone", "a schedule needs a timezone, here or in the config's defaults, as in timezone: Asia/Shanghai; the host's is never assumed")
		}
		rule, err := schedule.Parse(expr.text, schedule.Options{Zone: j.Timetable.Zone, Dialect: j.CronDialect})
		if err != nil {
			d.errorf(expr.at, "schedule", "%v", err)
			continue
		}
		j.Timetable.Rules = append(j.Timetable.Rules, rule)
	}
	if j.OncePer == "" {
		j.OncePer = PerRun
		if len(j.Timetable.Rules) > 0 && !j.Timetable.TwiceADay() {
			j.OncePer = PerDay
		}
	}
}

// Due is when a slot may start.
func (j *Job) Due(slot time.Time) time.Time { return slot }

// GraceOf is how long after its due time a slot may still start: half the time to the next, within bounds.
func (j *Job) GraceOf(slot time.Time) time.Duration {
	const least, most = time.Hour, 24 * time.Hour
	next, ok := j.Timetable.Next(slot)
	if !ok {
		return most
	}
	return min(max(next.Sub(slot)/2, least), most)
}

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
