package calendar

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/6tail/lunar-go/HolidayUtil"
	"github.com/rickar/cal/v2"
)

// Weekdays is the calendar without holidays.
var Weekdays = &Calendar{Name: "weekdays"}

var builtins = sync.OnceValue(func() map[string]func() *Calendar {
	all := map[string]func() *Calendar{"weekdays": func() *Calendar { return Weekdays }, "cn": sync.OnceValue(china)}
	for code, rules := range holidayRules() {
		calendar := &Calendar{Name: code, country: &country{rules: rules}}
		all[code] = func() *Calendar { return calendar }
	}
	return all
})

// Builtin gives a calendar that needs no definition, by its name in any case.
func Builtin(name string) (*Calendar, bool) {
	if get, ok := builtins()[strings.ToLower(name)]; ok {
		return get(), true
	}
	return nil, false
}

// BuiltinNames lists the names that Builtin knows.
func BuiltinNames() []string { return slices.Collect(maps.Keys(builtins())) }

// china reads the State Council's notices, of which lunar-go has every one from 2002 to its release.
func china() *Calendar {
	notices := &Listing{official: true, days: map[Day]entry{}}
	for year := 2002; len(notices.years) == year-2002; year++ {
		for item := HolidayUtil.GetHolidaysByYear(year).Front(); item != nil; item = item.Next() {
			holiday := item.Value.(*HolidayUtil.Holiday)
			day, _ := parseDay(holiday.GetDay()) // The library's own constant.
			notices.days[day] = entry{holiday.IsWork(), holiday.GetName()}
			if !slices.Contains(notices.years, year) {
				notices.years = append(notices.years, year)
			}
		}
	}
	return New("cn", nil, notices)
}

// country works out holidays from their rules, a year at a time.
type country struct {
	rules []*cal.Holiday
	years sync.Map // year → map[Day]string
}

func (c *country) holiday(day Day) (name string, ok bool) {
	year := day.Year()
	days, done := c.years.Load(year)
	if !done {
		days, _ = c.years.LoadOrStore(year, c.around(year))
	}
	name, ok = days.(map[Day]string)[day]
	return name, ok
}

// around includes the neighbouring years, whose holidays may be observed in this one.
func (c *country) around(year int) map[Day]string {
	days := map[Day]string{}
	for y := year - 1; y <= year+1; y++ {
		for _, rule := range c.rules {
			own := *rule // Some rules write to themselves while they calculate.
			if actual, observed := own.Calc(y); !actual.IsZero() {
				days[DayOf(actual)], days[DayOf(observed)] = rule.Name, rule.Name
			}
		}
	}
	return days
}
