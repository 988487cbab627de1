package web

import (
	"fmt"
	"net/http"
	"time"

	tags "golang.org/x/text/language"
)

// language is a value of HTML's lang attribute.
type language string

const english, chinese language = "en", "zh-CN"

// languageOf is the first of the browser's languages that the pages have.
func languageOf(r *http.Request) language {
	const longest = 500
	header := r.Header.Get("Accept-Language")
	wanted, _, _ := tags.ParseAcceptLanguage(header[:min(len(header), longest)]) // a broken header wants nothing
	for _, tag := range wanted {
		switch base, _ := tag.Base(); base.String() {
		case "en":
			return english
		case "zh":
			return chinese
		}
	}
	return english
}

// say translates an English format, and fills it in.
func (l language) say(format string, values ...any) string {
	if l == chinese {
		if translated, known := inChinese()[format]; known {
			format = translated
		}
	}
	if len(values) == 0 {
		return format
	}
	return fmt.Sprintf(format, values...)
}

// word translates a status, a reason or a stage, whatever its type.
func (l language) word(value any) string { return l.say(fmt.Sprint(value)) }

func (l language) relative(now, t time.Time) string {
	const day = 24 * time.Hour
	var length string
	switch d := t.Sub(now).Abs(); {
	case d < time.Minute:
		length = l.say("%d s", d/time.Second)
	case d < time.Hour:
		length = l.say("%d min", d/time.Minute)
	case d < 2*day:
		length = l.say("%d h", d/time.Hour)
	default:
		length = l.say("%d days", d/day)
	}
	if t.After(now) {
		return l.say("in %s", length)
	}
	return l.say("%s ago", length)
}
