package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// longestPace is the longest step, in seconds, that keeps its pace through a clock change: it fires on both
// passes of a fold and not in a gap. A longer step names times of day, each of which fires once a day.
const longestPace = 60 * 60

// everyRule counts from local midnight when its step divides a day, else from the Unix epoch.
type everyRule struct {
	written
	step int64
	zone *time.Location
}

func parseEvery(expr, length string, zone *time.Location) (*everyRule, error) {
	step, err := ParseDuration(strings.TrimSpace(length))
	switch {
	case err != nil:
		return nil, fmt.Errorf(`%w; for a time of day write cron, as in "30 8 * * *"`, err)
	case step < time.Second:
		return nil, errors.New("the interval is under a second; write 1s or more")
	case step%time.Second != 0:
		return nil, fmt.Errorf("the interval is not a whole number of seconds; write %s", step.Round(time.Second))
	}
	return &everyRule{written(expr), int64(step / time.Second), zone}, nil
}

func (r *everyRule) Next(after time.Time) (time.Time, bool) {
	switch {
	case secondsPerDay%r.step != 0:
		return time.Unix(roundUp(after.Unix()+1, r.step), 0).In(r.zone), true
	case r.step <= longestPace:
		return nextRealTime(r.nextWall, after, r.zone)
	}
	return nextFixedTime(r.nextWall, after, r.zone)
}

func (r *everyRule) nextWall(from wallTime) (wallTime, bool) {
	return wallTime(roundUp(int64(from), r.step)), true
}

func (r *everyRule) twiceADay() bool {
	if r.step == secondsPerDay {
		return false
	}
	_, january := time.Date(settledYear, time.January, 15, 0, 0, 0, 0, r.zone).Zone()
	_, july := time.Date(settledYear, time.July, 15, 0, 0, 0, 0, r.zone).Zone()
	longestDay := secondsPerDay + max(january-july, july-january)
	return r.step < int64(longestDay)
}

// modulo is never negative, so it also serves times before 1970.
func modulo(n, step int64) int64 { return (n%step + step) % step }

func roundUp(n, step int64) int64 { return n + modulo(-n, step) }
