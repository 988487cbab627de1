package cli_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := savedFiles{
		"jobs.d/_config.yml":    "sinks:\n  群: {type: stdout}\n",
		"jobs.d/每日/早报.yml":      "vars: {who: \"${GREETED}\"}\nsource:\n  - {name: a, type: file, path: 表.csv}\n  - {name: b, type: file, path: b.json}\nmessage: prompts/早报.md\nsink: 群\n",
		"jobs.d/每日/早报.test.yml": "- name: 发送\n  at: 2027-01-04 9:00\n  sources:\n    a: {file: 表.csv}\n    b: {file: b.json}\n  expect: {items: 2}\n",
		".env":                  "# secrets\nOTHER=1\nGREETED=张三\n",
		"prompts/早报.md":         "{{ .vars.who }}:\n{{ range .items }}{{ .title }}={{ .n }};{{ end }}\n",
		"表.csv":                 "title,n\n水壶,1.5\n",
		"b.json":                "[\n{\"title\": \"茶\", \"n\": 2}\n]\n",
	}
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			saved, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text) // any text encodes
			return saved
		}
	}
	for name, save := range map[string]func(string) string{
		"as they are":      func(text string) string { return text },
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"CR":               strings.NewReplacer("\n", "\r").Replace,
		"BOM":              func(text string) string { return "\ufeff" + text },
		"no last line end": strings.TrimSpace,
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
	} {
		t.Run(name, func(t *testing.T) {
			files := savedFiles{}
			for path, text := range clean {
				files[path] = save(text)
			}
			if out, code := files.run(t, "once", "每日/早报", "--dry-run"); code != 0 || !strings.Contains(out, "张三:\n水壶=1.5;茶=2;") {
				t.Errorf("once: exit %d: %q", code, out)
			}
			if out, code := files.run(t, "test"); code != 0 {
				t.Errorf("test: exit %d: %s", code, out)
			}
		})
	}
	clean["表.csv"] = "```csv\n" + clean["表.csv"] + "```\n"
	if out, code := clean.run(t, "once", "每日/早报", "--dry-run", "--json"); code != 1 || !strings.Contains(out, "Markdown code fence") {
		t.Errorf("a fenced table: exit %d: %s", code, out)
	}
}

func TestSpellingsOfOneSlot(t *testing.T) {
	for _, keys := range []string{
		"schedule: 0 9 * jan mon",
		"schedule: 0 9 * Jan Mon-fRI\ndays: MON",
		"schedule: 0 0 9 ? JAN mon",
		"schedule: '@Hourly'\nwindows: {between: 9:00-9:30}",
		"schedule: '@HOURLY'\nwindows: {days: Mon-Fri, between: \"09:00 - 10:00\"}",
		"schedule: at 2027-01-04 9:00",
		"schedule: At 2027-01-04 09:00",
		"schedule: Every 1h\nvalid: {from: 2027-01-04 9:00}",
		"schedule: freq=daily;byhour=9",
		"schedule: 0 9 * * *\nvalid: {from: 2027-01-04, until: 2027-01-04}",
		"schedule: 0 9 * * *\nvalid: {from: \"2027-01-04\", until: '2027-01-04'}",
		"schedule: 0 9 * * *\ncalendar: CN",
		"x-nine: &nine {schedule: 0 9 * * *}\n<<: *nine",
		"x-nine: &nine 0 9 * * *\nschedule: [*nine]",
		"schedule: 0 9 * * *\n...",
		"schedule: 0 9 * * *\n---",
	} {
		files := savedFiles{jobFile: "---\ntimezone: Asia/Shanghai\nsink: {type: stdout}\n" + keys + "\n"}
		if out, code := files.run(t, "next", "-n", "1", "--json"); code != 0 || !strings.Contains(out, `"slot":"2027-01-04T09:00:00+08:00"`) {
			t.Errorf("%s: exit %d: %s", keys, code, out)
		}
	}
}
