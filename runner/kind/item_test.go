package kind

import (
	"fmt"
	"reflect"
	"testing"
	"time"
)

func TestNewItemFillsFieldsAndSurvivesStorage(t *testing.T) {
	zone := time.FixedZone("CST", 8*3600)
	for record, want := range map[string]string{
		`{"Name":"n","url":"api","html_url":"web","body":"b","created_at":"2027-01-04T01:00:00.5Z"}`: "|n|web|b|2027-01-04 09:00:00.5 +0800 CST",
		`{"id":12345678901234567890,"标题":"题","日期":"2027/1/4"}`:                                       "12345678901234567890|题|||2027-01-04 00:00:00 +0800 CST",
		`{"title":null,"name":7,"content":{"a":1},"time":"01/02/2027"}`:                              "|7|||01/02/2027",
		`{"timestamp":1799024400000}`:                                                                "||||2027-01-04 09:00:00 +0800 CST",
		`{"time":"Mon, 04 Jan 2027 01:00:00 GMT"}`:                                                   "||||2027-01-04 09:00:00 +0800 CST",
		`{"time":42}`: "||||42",
		`"a\nb"`:      "|a||a\nb|<nil>",
		`5`:           "|5||5|<nil>",
	} {
		data, err := ParseJSON([]byte(record))
		if err != nil {
			t.Fatal(err)
		}
		item := NewItem(data, zone)
		if got := fmt.Sprintf("%v|%v|%v|%v|%v", item["id"], item["title"], item["link"], item["text"], item["time"]); got != want {
			t.Errorf("%s: got %q, want %q", record, got, want)
		}
		stored, _ := EncodeJSON(item)
		if data, _ = ParseJSON(stored); !reflect.DeepEqual(NewItem(data, zone), item) {
			t.Errorf("%s: restored as %v, was %v", record, NewItem(data, zone), item)
		}
	}
}

func TestItemsCount(t *testing.T) {
	for text, want := range map[string]int{`null`: 0, `[]`: 0, `{}`: 0, `" "`: 0, `0`: 1, `{"a":1}`: 1, `[1,null,{"a":1}]`: 2} {
		if data, _ := ParseJSON([]byte(text)); len(Items(data, time.UTC)) != want {
			t.Errorf("%s: got %v", text, Items(data, time.UTC))
		}
	}
}

func TestNormalLink(t *testing.T) {
	for link, want := range map[string]string{
		"HTTP://Example.com:80":                                "example.com/",
		"https://example.com:443/A?utm_source=x&b=2&spm=1&a=1": "example.com/A?a=1&b=2",
		"https://example.com:80/?p=1;2&ref=x#c":                "example.com:80/?p=1;2&ref=x#c",
		"https://example.com/中":                                "example.com/%E4%B8%AD",
		"urn:x:1":                                              "urn:x:1",
		"":                                                     "",
	} {
		if got := NormalLink(link); got != want {
			t.Errorf("%s: got %q, want %q", link, got, want)
		}
	}
}
