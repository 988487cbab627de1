package spec

import (
	"time"

	"runner/spec/schedule"
)

func (d *decoder) duration(v value) time.Duration {
	text, ok := d.plain(v, "a duration such as 90s, 5m or 2d")
	if !ok {
		return 0
	}
	duration, err := schedule.ParseDuration(text)
	if err != nil {
		d.errorf(v.pos(), "duration", "%v", err)
	}
	return duration
}
