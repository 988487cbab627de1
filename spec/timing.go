package spec

import (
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

