package source

import (
	"testing"
	"time"

	"runner/runner/kind"
)

func TestJobOutputs(t *testing.T) {
	for keys, want := range map[string]string{"": "2027-01-03", ", since: 7d": "2026-12-28"} {
		f := load(t, "{type: job, job: daily"+keys+"}")
		f.Call.Outputs = func(job string, after, until time.Time) ([]kind.JobOutput, error) {
			if job != "daily" || after.Format(time.DateTime) != want+" 09:00:00" || !until.Equal(f.Call.Slot) {
				t.Errorf("%q asks for %s from %s to %s", keys, job, after, until)
			}
			return []kind.JobOutput{{Run: "r1", Key: "ops", Slot: until.UTC().Add(-time.Hour), Text: "Done."}}, nil
		}
		wantData(t, f, `[{"id":"r1","key":"ops","text":"Done.","time":"2027-01-04T08:00:00+08:00","title":"daily ops 2027-01-04 08:00"}]`)
	}
}
