package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestPrivateAddressesNeedAllowHosts(t *testing.T) {
	const source = `source: {type: http, url: "${OUTER_URL}/data"}` + "\n"
	for name, job := range map[string]string{
		"redirect":    `source: {type: http, url: "${OUTER_URL}/away"}` + "\nsink: {type: stdout}",
		"whole value": source + `sink: {type: webhook, url: "{{ .sources.http.data.url }}"}`,
		"port":        source + `sink: {type: webhook, url: "http://127.0.0.1:{{ .sources.http.data.port }}/"}`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			var reached atomic.Int32
			w.serve("INNER_URL", func(out http.ResponseWriter, _ *http.Request) {
				reached.Add(1)
				_, _ = out.Write([]byte("inside"))
			})
			inner := w.env["INNER_URL"]
			host := strings.TrimPrefix(inner, "http://")
			w.serve("OUTER_URL", func(out http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/away" {
					http.Redirect(out, r, inner, http.StatusFound)
					return
				}
				_, _ = out.Write([]byte(`{"url":"` + inner + `","port":"` + strings.TrimPrefix(host, "127.0.0.1:") + `"}`))
			})
			w.job("fetch", job)
			wantText(t, only(t, lines[record](w.run(1, "once", "fetch", "--json"))).Error, "allow_hosts", host)
			wantEqual(t, "requests while refused", reached.Load(), 0)
			w.job("fetch", job+"\nallow_hosts: "+host)
			w.once("ok", "fetch")
			wantEqual(t, "requests once allowed", reached.Load(), 1)
		})
	}
}

func TestAllowHostsTakesNoURL(t *testing.T) {
	w := newWorkspace(t)
	w.job("note", `{message: {text: hi}, sink: {type: stdout}, allow_hosts: ["http://wiki.corp/"]}`)
	wantText(t, w.run(1, "validate").stdout, "allow_hosts", "host:port")
}
