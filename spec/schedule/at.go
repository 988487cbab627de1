package schedule

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

// atRule has one slot.
type atRule struct {
	written
	slot time.Time
}

var atForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?)(?:T|\s+)(\d\d?:\d\d)(:\d\d)?\s*(Z|[+-]\d\d(?::?\d\d)?)?$`)
})

func parseAt(expr, when string, zone *time.Location) (*atRule, error) {
	parts := atForm().FindStringSubmatch(strings.ToUpper(strings.TrimSpace(when)))
	if parts == nil {
		return nil, errors.New(`write a date and a 24-hour time, as in "at 2027-03-01 15:00"; seconds and an offset such as +08:00 may follow`)
	}
	date, clock, seconds, offset := parts[1], parts[2], parts[3], strings.ReplaceAll(parts[4], ":", "")
	layout := "2006-1-2 15:04" + ":05"[:len(seconds)] + "Z0700"[:len(offset)]
	if offset == "Z" {
		layout += "07"
	}
	slot, err := time.Parse(layout, date+" "+clock+seconds+offset)
	if err != nil {
		return nil, fmt.Errorf("there is no such time: %w", err)
	}
	if offset == "" {
		slot = firstInstant(wallTime(slot.Unix()), zone)
	}
	return &atRule{written(expr), slot.In(zone)}, nil
}

func (r *atRule) Next(after time.Time) (time.Time, bool) {
	if r.slot.After(after) {
		return r.slot, true
	}
	return time.Time{}, false
}

// OneOff gives the slot of an `at` rule, and false for any other.
func OneOff(r Rule) (time.Time, bool) {
	if at, ok := r.(*atRule); ok {
		return at.slot, true
	}
	return time.Time{}, false
}
