package schedule

import (
	"strings"
	"testing"
)

func inNewYork(expr, start string) (Rule, error) {
	options := Options{Zone: must(LoadZone("America/New_York"))}
	if start != "" {
		options.Start = instant(start)
	}
	return Parse(expr, options)
}

// In 2027 New York skips 02:00 to 03:00 on 14 March and repeats 01:00 to 02:00 on 7 November.
func TestEveryAtAndRRuleSlots(t *testing.T) {
	const newYear, spring, autumn = "2027-01-01T00:00:00-05:00", "2027-03-14T01:00:00-05:00", "2027-11-07T01:00:00-04:00"
	for _, c := range []struct{ expr, start, after, want string }{
		{"every 30m", "", spring, "03-14T01:30-05 03-14T03:00-04 03-14T03:30-04"},
		{"every 30m", "", autumn, "11-07T01:30-04 11-07T01:00-05 11-07T01:30-05"},
		{"Every 2H", "", spring, "03-14T03:00-04 03-14T04:00-04"},
		{"every 90m", "", autumn, "11-07T01:30-04 11-07T03:00-05"},
		{"every 1d", "", "2027-03-13T12:00:00Z", "03-14T00:00-05 03-15T00:00-04"},
		{"every 7h", "", newYear, "01-01T06:00-05 01-01T13:00-05"},
		{"at 2027-03-01 9:00", "", newYear, "03-01T09:00-05 end"},
		{"AT 2027-3-1t15:00:00z", "", newYear, "03-01T10:00-05 end"},
		{"at 2027-03-01 15:00 +08:00", "", newYear, "03-01T02:00-05 end"},
		{"at 2027-03-01T15:00-08", "", newYear, "03-01T18:00-05 end"},
		{"at 2027-03-14 02:30", "", newYear, "03-14T03:00-04 end"},
		{"at 2027-11-07 01:30", "", newYear, "11-07T01:30-04 end"},
		{"at 2020-01-01 00:00", "", newYear, "end"},
		{"freq=daily;byhour=2;byminute=30;", "", spring, "03-14T03:00-04 03-15T02:30-04"},
		{"RRULE:FREQ=DAILY;BYHOUR=1;BYMINUTE=30", "", autumn, "11-07T01:30-04 11-08T01:30-05"},
		{"FREQ=HOURLY", "", autumn, "11-07T01:00-05 11-07T02:00-05"},
		{"FREQ=HOURLY;COUNT=2", autumn, newYear, "11-07T01:00-04 11-07T02:00-05 end"},
		{"FREQ=MINUTELY;INTERVAL=30", "2027-11-07T01:30:00-04:00", newYear, "11-07T01:30-04 11-07T01:00-05"},
		{"FREQ=WEEKLY;COUNT=2", "2027-01-05T10:20:00-05:00", newYear, "01-12T00:00-05 01-19T00:00-05 end"},
		{"FREQ=DAILY;BYHOUR=23;UNTIL=20270102", "", newYear, "01-01T23:00-05 01-02T23:00-05 end"},
		{"FREQ=MONTHLY;BYDAY=1MO,FR", "", newYear, "01-04T00:00-05 01-08T00:00-05"},
		{"FREQ=DAILY;UNTIL=20200101", "", newYear, "end"},
		{"dtstart;tzid=Europe/Berlin:20270327T090000 rrule:freq=daily", "", newYear, "03-27T04:00-04 03-28T03:00-04"},
		{"DTSTART:20270313T120000Z\r\nRRULE:FREQ=DAILY\n", "", newYear, "03-13T07:00-05 03-14T08:00-04"},
		{"DTSTART;VALUE=DATE:16010101\nRRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=2SU", "", newYear, "03-14T00:00-05"},
		{"DTSTART:20270314T023000\nRRULE:FREQ=DAILY;COUNT=2", "", newYear, "03-14T03:00-04 03-15T02:30-04 end"},
		{"DTSTART:20270201T000000\nRRULE:FREQ=YEARLY;INTERVAL=2147483647", "", newYear, "02-01T00:00-05 end"},
		// Ten years of seconds, and one more.
		{"DTSTART:20170102T000000\nRRULE:FREQ=SECONDLY;COUNT=315532801", "", "2027-01-01T23:59:59-05:00", "01-02T00:00-05 end"},
	} {
		rule := must(inNewYork(c.expr, c.start))
		after := instant(c.after)
		for want := range strings.FieldsSeq(c.want) {
			slot, ok := rule.Next(after)
			if got := slot.Format("2006-01-02T15:04-07"); ok != (want != "end") || ok && (got != "2027-"+want || slot.Second() != 0) {
				t.Errorf("%q after %s: got %s, %v; want %s", c.expr, after, slot, ok, want)
			}
			after = slot
		}
		if _, once := OneOff(rule); Describe(rule) != c.expr || once != strings.EqualFold(c.expr[:2], "at") {
			t.Errorf("%q is described as %q, one-off %v", c.expr, Describe(rule), once)
		}
	}
}

func TestEveryAtAndRRuleErrors(t *testing.T) {
	const start = "DTSTART:20270104T000000\nRRULE:"
	for _, c := range [][2]string{
		{"every", "is not a duration"},
		{"every 30", "has no unit"},
		{"every day at 9", "for a time of day write cron"},
		{"every 0s", "write 1s or more"},
		{"every 1500ms", "write 2s"},
		{"at 2027-03-01", "write a date and a 24-hour time"},
		{"at 2027-02-30 09:00", "day out of range"},
		{"at 2027-03-01 25:00", "hour out of range"},
		{"BYHOUR=8", "FREQ is missing"},
		{"FREQ=OFTEN", "write one of SECONDLY"},
		{"FREQ=DAILY;BYHOUR=24", "from 0 to 23"},
		{"FREQ=DAILY;BYHOUR=1;BYHOUR=2", "BYHOUR is set twice"},
		{"FREQ=DAILY;BYEASTER=0", "write FREQ, INTERVAL"},
		{"FREQ=DAILY;COUNT=0", "a number from 1"},
		{"FREQ=DAILY;UNTIL=2027-01-01", "write a real date as 20270301"},
		{"FREQ=MONTHLY;BYMONTHDAY=0", "or -1 to -31"},
		{"FREQ=WEEKLY;BYDAY=MON", "write MO, TU"},
		{"FREQ=WEEKLY;BYDAY=2TU", "needs FREQ=MONTHLY"},
		{"FREQ=WEEKLY", "add BYDAY=MO, set valid.from"},
		{"FREQ=YEARLY;BYMONTH=3", "does not say on which day"},
		{"FREQ=DAILY;INTERVAL=2", "INTERVAL needs a start"},
		{"FREQ=DAILY;COUNT=2", "COUNT needs a start"},
		{"DTSTART:20270104T000000", "the rule is missing"},
		{"DTSTART:10000104\nFREQ=DAILY", "from 1600 to 2499"},
		{"DTSTART;TZID=Asia/Beijing:20270104T000000\nFREQ=DAILY", "Asia/Shanghai"},
		{start + "FREQ=DAILY\nEXDATE:20270105", `"EXDATE:20270105" is not understood`},
		{start + "FREQ=DAILY;COUNT=2;UNTIL=20280101", "keep one"},
		{start + "FREQ=DAILY;UNTIL=20260101", "UNTIL is before its first time"},
		{"FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "can never fire"},
		{"FREQ=MONTHLY;BYDAY=6MO", "can never fire"},
		{"FREQ=DAILY;BYSETPOS=2", "can never fire"},
		{start + "FREQ=SECONDLY;INTERVAL=2;BYSECOND=1", "can never fire"},
		{start + "FREQ=HOURLY;INTERVAL=168;BYDAY=TU", "can never fire"},
		{start + "FREQ=YEARLY;INTERVAL=4;BYMONTH=2;BYMONTHDAY=29", "can never fire"},
		{start + "FREQ=MINUTELY;BYHOUR=2;BYMONTH=3;BYDAY=SU;BYMONTHDAY=8,9,10,11,12,13,14", "can never fire"},
	} {
		if _, err := inNewYork(c[0], ""); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%q: got %v, want %q", c[0], err, c[1])
		}
	}
}

func TestRulesTwiceADay(t *testing.T) {
	for exprs, want := range map[string]bool{
		"every 12h": true, "every 23h": true, "every 24h": false, "every 24h30m": true, "every 2d": false,
		"every 1d|@daily":                                  false,
		"every 1d|0 9 29 2 *":                              true,
		"at 2027-03-01 09:00":                              false,
		"at 2020-03-01 09:00|at 2020-03-01 10:00":          true,
		"at 2090-03-01 09:00|0 8 1 3 *":                    true,
		"at 2027-03-01 09:00|0 8 2 3 *":                    false,
		"FREQ=DAILY;BYHOUR=1":                              false,
		"FREQ=DAILY;BYHOUR=1,9":                            true,
		"FREQ=DAILY;BYHOUR=1,9;COUNT=1":                    false,
		"FREQ=HOURLY;INTERVAL=23":                          true,
		"FREQ=HOURLY;INTERVAL=24":                          false,
		"FREQ=WEEKLY;BYDAY=MO,TU;BYHOUR=1,9;BYSETPOS=1,-1": false,
		"FREQ=WEEKLY;BYDAY=MO,TU;BYHOUR=1,9;BYSETPOS=1,2":  true,
		"FREQ=WEEKLY;BYDAY=MO|0 9 * * TUE":                 false,
		"DTSTART:20270101T043000Z FREQ=DAILY":              true,
		"DTSTART:20270101T120000Z FREQ=DAILY":              false,
	} {
		var rules []Rule
		for expr := range strings.SplitSeq(exprs, "|") {
			rules = append(rules, must(inNewYork(expr, "2027-01-01T00:00:00-05:00")))
		}
		if got := RulesTwiceADay(rules); got != want {
			t.Errorf("%q: got %v, want %v", exprs, got, want)
		}
	}
}
