package crontab

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"runner/spec/schedule"
)

// HostZone names the zone in which this host's cron reads its schedules. A login's TZ does not reach cron.
func HostZone() (string, error) {
	link, err := os.Readlink("/etc/localtime")
	if errors.Is(err, fs.ErrNotExist) {
		return "UTC", nil
	}
	_, name, linked := strings.Cut(link, "zoneinfo/")
	if !linked {
		written, _ := os.ReadFile("/etc/timezone") // without it the name stays empty
		name = strings.TrimSpace(string(written))
	}
	name = strings.TrimPrefix(name, "posix/")
	if _, err := schedule.LoadZone(name); err != nil || name == "" {
		return "", errors.New("this host does not name its time zone; give it, as in --timezone Europe/Berlin")
	}
	return name, nil
}
