package calendar

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	ics "github.com/arran4/golang-ical"
	"github.com/teambition/rrule-go"
)

// Repeating events are listed up to the end of this year.
const lastRepeatYear = 2099

// makeUpTitle matches how Chinese holiday feeds mark the weekend days that are worked.
var makeUpTitle = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`补班|^上班|[(（]班[)）]`) })

// parseICalendar lists the days that a file's events cover.
func parseICalendar(text string) (*Listing, error) {
	file, err := ics.ParseCalendar(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	// An event with a RECURRENCE-ID stands in for one occurrence of another.
	replaced := map[string][]string{}
	for _, event := range file.Events() {
		replaced[event.Id()] = append(replaced[event.Id()], values(event, ics.ComponentPropertyRecurrenceId)...)
	}
	listing, years := &Listing{years: []int{}}, map[int]bool{}
	for _, event := range file.Events() {
		if value(event, ics.ComponentPropertyStatus) == "CANCELLED" {
			continue
		}
		title := value(event, ics.ComponentPropertySummary)
		skipped := values(event, ics.ComponentPropertyExdate)
		if !event.HasProperty(ics.ComponentPropertyRecurrenceId) {
			skipped = append(skipped, replaced[event.Id()]...)
		}
		ranges, err := eventDays(event, skipped)
		for i := 0; i < len(ranges) && err == nil; i++ {
			err = listing.Add(ranges[i], makeUpTitle().MatchString(title), title)
			if year := ranges[i].first.Year(); !years[year] {
				years[year], listing.years = true, append(listing.years, year)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("the event %q: %w", title, err)
		}
	}
	return listing, nil
}

func value(event *ics.VEvent, name ics.ComponentProperty) string {
	if property := event.GetProperty(name); property != nil {
		return property.Value
	}
	return ""
}

func values(event *ics.VEvent, name ics.ComponentProperty) (all []string) {
	for _, property := range event.GetProperties(name) {
		all = append(all, strings.Split(property.Value, ",")...)
	}
	return all
}

// wholeDays reads dates. Outlook writes them as local midnights.
func wholeDays(texts ...string) ([]Day, error) {
	days := make([]Day, len(texts))
	for i, text := range texts {
		t, err := time.Parse("20060102", strings.TrimSuffix(text, "T000000"))
		if err != nil {
			return nil, fmt.Errorf("%q is not a whole day; a calendar takes only all-day events, as in DTSTART;VALUE=DATE:20270205", text)
		}
		days[i] = DayOf(t)
	}
	return days, nil
}

func eventDays(event *ics.VEvent, skipped []string) (ranges []Range, err error) {
	starts, err := wholeDays(append([]string{value(event, ics.ComponentPropertyDtStart)}, values(event, ics.ComponentPropertyRdate)...)...)
	if err != nil {
		return nil, err
	}
	length, lengthErr := eventLength(event, starts[0])
	repeats, repeatErr := repetitions(value(event, ics.ComponentPropertyRrule), starts[0])
	except, exceptErr := wholeDays(skipped...)
	slices.Sort(except)
	for _, start := range append(starts, repeats...) {
		if _, skip := slices.BinarySearch(except, start); !skip {
			ranges = append(ranges, Range{start, start + length - 1})
		}
	}
	return ranges, errors.Join(lengthErr, repeatErr, exceptErr)
}

func eventLength(event *ics.VEvent, start Day) (Day, error) {
	if text := value(event, ics.ComponentPropertyDtEnd); text != "" {
		end, err := wholeDays(text)
		if err != nil {
			return 0, err
		}
		if end[0] < start {
			return 0, errors.New("it ends before it begins")
		}
		return max(end[0]-start, 1), nil // DTEND is the day after, though some feeds repeat DTSTART.
	}
	text := value(event, ics.ComponentPropertyDuration)
	if text == "" {
		return 1, nil
	}
	unit := map[byte]Day{'D': 1, 'W': 7}[text[len(text)-1]]
	count, err := strconv.ParseUint(strings.TrimPrefix(text[:len(text)-1], "P"), 10, 16)
	if err != nil || unit == 0 || count == 0 {
		return 0, fmt.Errorf("its DURATION %q is not whole days or weeks, such as P3D", text)
	}
	return Day(count) * unit, nil
}

func repetitions(text string, start Day) (days []Day, err error) {
	if text == "" {
		return nil, nil
	}
	options, err := rrule.StrToROption(text)
	if err != nil {
		return nil, fmt.Errorf("its RRULE: %w", err)
	}
	if options.Freq > rrule.DAILY || len(options.Byhour)+len(options.Byminute)+len(options.Bysecond) > 0 {
		return nil, errors.New("its RRULE names times of day; a calendar takes only all-day events")
	}
	options.Dtstart = start.utc()
	rule, err := rrule.NewRRule(*options)
	if err != nil {
		return nil, fmt.Errorf("its RRULE: %w", err)
	}
	for _, t := range rule.Between(start.utc(), (newYear(lastRepeatYear+1) - 1).utc(), true) {
		days = append(days, DayOf(t))
	}
	return days, nil
}
