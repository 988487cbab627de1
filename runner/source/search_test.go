package source

import (
	"fmt"
	"net/http"
	"testing"
)

func TestSearch(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		asked := r.URL.Query()
		reply, known := map[string]string{
			"a&b 1":   `{"results":[{"url":"https://example.com/1","title":"one","publishedDate":null}],"unresponsive_engines":[["bing","timeout"]]}`,
			"a&b 2":   `{"results":[{"url":"https://example.com/1","title":"again"},{"url":"https://example.com/2","title":"two"}]}`,
			"a&b 3":   `{"results":[]}`,
			"rare 1":  `{"results":[],"unresponsive_engines":[]}`,
			"down 1":  `{"results":[],"unresponsive_engines":[["bing","CAPTCHA"]]}`,
			"login 1": `<html>`,
			"other 1": `{}`,
		}[asked.Get("q")+" "+asked.Get("pageno")]
		if !known || r.URL.Path != "/search" || asked.Get("format") != "json" {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = fmt.Fprint(w, reply)
	})
	for keys, want := range map[string]string{
		`"a&b"`: "one", `"a&b", max_pages: 9`: "one|two", "rare": "", "down": "error: bing CAPTCHA", "login": "error: login",
		"other": "error: not SearXNG", "off": "error: search.formats",
	} {
		wantColumn(t.Context(), t, fmt.Sprintf("{type: search, url: %q, query: %s}", server, keys), "title", want)
	}
}
