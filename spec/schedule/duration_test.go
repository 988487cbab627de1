package schedule

import "testing"

func TestFormatDurationGivesWhatWasWritten(t *testing.T) {
	for _, text := range []string{"12h", "1h30m", "10m", "1h0m5s", "20s", "500ms"} {
		if d, err := ParseDuration(text); err != nil || FormatDuration(d) != text {
			t.Errorf("%s: got %s, %v", text, FormatDuration(d), err)
		}
	}
}
