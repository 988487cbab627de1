package schedule

import (
	"strings"
	"sync"
	"testing"
)

func TestEveryListedZoneLoads(t *testing.T) {
	for _, name := range append([]string{"Local"}, zoneNames()...) {
		if zone, err := LoadZone(name); err != nil || zone != must(LoadZone(name)) {
			t.Errorf("%s: got %v, %v; want the same zone each time", name, zone, err)
		}
	}
}

func TestWrongZonesGetAdvice(t *testing.T) {
	for want, names := range map[string][]string{
		"mean Asia/Shanghai?":    {"Asia/Beijing", "Beijing", "CST", "UTC+8", "GMT+08:00", "+0800", "asia/shanghai", "Asia/Shangai", "Shanghai"},
		"mean America/New_York?": {"America/New York", "America/NewYork", "US/New_York"},
		"mean Europe/Berlin?":    {"Europe/Berln", "Europa/Berlin"},
		"mean Asia/Kolkata?":     {"UTC+5:30"},
		"mean Etc/GMT+5 ":        {"UTC-5"},
		"mean Etc/GMT-10 ":       {"UTC+10:00"},
		"mean UTC?":              {"utc", "UTC+0", "+00:00"},
		"mean Local?":            {"local"},
		"write an IANA name":     {"", "Mars/Olympus_Mons", "UTC+99", "UTC+8:30", strings.Repeat("x", 1000)},
	} {
		for _, name := range names {
			if _, err := LoadZone(name); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.40q: got %v, want %q", name, err, want)
			}
		}
	}
}

func TestMemoStaysBoundedUnderConcurrentUse(t *testing.T) {
	var doubles memo[int, int]
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for n := range 2 * memoCapacity {
				if got := must(doubles.get(n, func(n int) (int, error) { return 2 * n, nil })); got != 2*n {
					t.Errorf("got %d for %d", got, n)
				}
			}
		})
	}
	group.Wait()
	if len(doubles.entries) > memoCapacity {
		t.Errorf("%d entries are kept", len(doubles.entries))
	}
}
