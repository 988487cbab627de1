package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func (w *workspace) next(job string, flags ...string) (slots []string) {
	w.t.Helper()
	for _, line := range lines[record](w.run(0, append([]string{"next", job, "--json", "-n=2"}, flags...)...)) {
		slots = append(slots, line.Slot)
	}
	return slots
}

func TestAgainHoldsBackUntilWhenTurnsFalse(t *testing.T) {
	w := newWorkspace(t)
	out := w.hook("OUT_URL")
	w.job("errors", `
schedule: every 1h
source: {type: file, path: errors.json}
track: {count: len(items)}
when: values.count >= 2
again: values.count > sent.count
message: {text: "{{ .values.count }} after {{ .sent.count }}"}`+toOut)
	for hour, step := range [][2]string{
		{"[1]", "skipped/condition"}, {"[1,2]", "ok"}, {"[1,2]", "skipped/condition"}, {"[1,2,3]", "ok"},
		{"[1]", "skipped/condition"}, {"[1,2]", "ok"}, {"[]", "skipped/nothing-new"}, {"[1,2]", "ok"},
	} {
		w.write("errors.json", step[0])
		w.tick(at(4, fmt.Sprintf("%02d:00", hour)), step[1])
	}
	wantList(t, "messages", texts(out), "2 after", "3 after 2", "2 after 3", "2 after 2")
}

func TestExpressionErrorNamesJobLineAndValue(t *testing.T) {
	w := newWorkspace(t)
	w.write("price.json", `{"price": "sold out"}`)
	w.job("watch", "source: {type: file, path: price.json}\ntrack: {price: 'items[0].price'}\nsink: {type: stdout}")
	wantText(t, w.once("failed/error", "watch").Error, "jobs.d/watch.yaml:2", "sold out")
}

const drain = `
windows:
  - {when: values.depth > 100, until: values.depth < 10, schedule: every 5m}
  - {schedule: every 1h}
track: {depth: "items[0].depth"}
sink: {type: command, run: ["true"]}
`

func TestLoadOutlastsAnUnrelatedEdit(t *testing.T) {
	w := newWorkspace(t)
	const job = drain + "source: {type: file, path: depth.json}\n"
	w.job("drain", job)
	w.write("depth.json", `{"depth": 101}`)
	wantList(t, "before the first run", w.next("drain", at(4, "08:30")), instant(4, "09:00"), instant(4, "10:00"))
	w.tick(at(4, "09:00"), "ok")
	w.write("depth.json", `{"depth": 50}`)
	w.job("drain", job+"description: edited")
	w.tick(at(4, "09:02"))
	wantList(t, "under load", w.next("drain", at(4, "09:02")), instant(4, "09:05"), instant(4, "09:10"))
	wantText(t, w.run(0, "why", "drain", "09:05", at(4, "09:02")).stdout, "runs on 2027-01-04 at 09:05", "depend on its load")
	w.tick(at(4, "09:05"), "ok")
	w.tick(at(4, "09:10"), "ok")
	w.audit(0, []string{at(4, "09:12")}, "delivered", "delivered", "delivered")
}

func TestBusiestEntrySetsThePace(t *testing.T) {
	w := newWorkspace(t)
	w.job("drain", drain+"for_each: {a: {}, b: {}}\nsource: {type: file, path: '{{ .vars.key }}.json'}")
	w.write("a.json", `{"depth": 101}`)
	w.write("b.json", `{"depth": 0}`)
	w.tick(at(4, "09:00"), "ok", "ok")
	w.write("a.json", `{"depth": 0}`)
	w.write("b.json", `{"depth": 50}`)
	w.tick(at(4, "09:05"), "ok", "ok")
	w.tick(at(4, "09:10"))
}

func TestNextShowsOnlySlotsThatMayRun(t *testing.T) {
	w := newWorkspace(t)
	const note = "schedule: 0 9 * * *\nsink: {type: stdout}\n"
	w.job("paused", note+"mode: paused")
	w.job("twice", note+"valid: {runs: 2}")
	wantList(t, "paused", w.next("paused"))
	wantEqual(t, "state exists", w.exists(".runner"), false)
	w.once("ok", "twice", at(4, "09:00"))
	wantList(t, "one left", w.next("twice", at(4, "10:00")), instant(5, "09:00"))
	w.once("ok", "twice", at(5, "09:00"))
	wantList(t, "none left", w.next("twice", at(5, "10:00")))
}

func TestCollectHidesNoFailure(t *testing.T) {
	w := newWorkspace(t)
	feed, out, ops := w.feed("FEED_URL", "alpha"), w.hook("OUT_URL"), w.ops()
	w.job("news", `
schedule: 0 9 * * *
collect: 0 9,21 * * *
source: [{type: feed, url: "${FEED_URL}"}, {type: file, path: note.txt}]
message: {text: "{{ range .sources.feed.items }}{{ .title }} {{ end }}"}`+toOut+opsAlert)
	w.tick(at(4, "09:00"), "failed/error")
	feed.publish("beta")
	w.tick(at(4, "21:00"), "skipped/collect")
	health := w.status("news")
	wantEqual(t, "status", health.Status, "failed")
	wantEqual(t, "pending", health.Pending, 2)
	wantList(t, "alerts", headings(ops), "news failed")
	w.audit(1, []string{at(4, "22:00")}, "failed")
	wantText(t, w.run(0, "why", "news", "21:00", at(4, "22:00")).stdout, "only gathered items on 2027-01-04 at 21:00")
	wantText(t, w.run(0, "why", "news", "2027-01-05 21:00", at(4, "22:00")).stdout, "only gathers items on 2027-01-05 at 21:00")

	w.write("note.txt", "here")
	w.once("ok", "news", at(5, "08:00"))
	feed.publish("gamma")
	w.tick(at(5, "09:00"), "skipped/duplicate", "skipped/collect")
	feed.publish()
	w.tick(at(6, "09:00"), "ok")
	wantList(t, "messages", texts(out), "alpha beta", "gamma")
}

func TestOneLinkFromTwoFeedsNamesBoth(t *testing.T) {
	w := newWorkspace(t)
	out := w.hook("OUT_URL")
	for _, name := range []string{"A", "B"} {
		w.serve(name+"_URL", func(rw http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(rw, `<rss version="2.0"><channel><title>%s</title><item><link>https://example.com/x?utm_source=%[1]s</link></item></channel></rss>`, name)
		})
	}
	const message = "\nmessage: {text: '{{ range .items }}[{{ .source }}]{{ end }}'}" + toOut
	w.job("one", `source: {type: feed, url: ["${A_URL}", "${B_URL}"]}`+message)
	w.job("two", `source: [{name: a, type: feed, url: "${A_URL}"}, {name: b, type: feed, url: "${B_URL}"}]`+message)
	w.once("ok", "one")
	w.once("ok", "two")
	wantList(t, "messages", texts(out), "[A, B]", "[A, B]")
}

func TestStatusTellsQuietFromStaleFromFailing(t *testing.T) {
	w := newWorkspace(t)
	busy, quiet, dead := w.feed("BUSY_URL", "a"), w.feed("QUIET_URL", "b"), w.feed("DEAD_URL", "c")
	w.feed("STALE_URL", "d")
	job := "sink: {type: stdout}\nsource:\n"
	for _, name := range []string{"busy", "dead", "quiet", "stale"} {
		job += fmt.Sprintf("  - {name: %s, type: feed, optional: true, url: \"${%s_URL}\"}\n", name, strings.ToUpper(name))
	}
	w.job("news", job)
	w.once("ok", "news", at(1, "09:00"))
	quiet.publish("e")
	w.once("ok", "news", at(20, "09:00"))
	busy.publish("f")
	dead.die()
	w.once("degraded/partial", "news", at(31, "10:00"))
	type source struct{ Name, Status string }
	wantList(t, "sources", only(t, lines[struct{ Sources []source }](w.run(0, "status", "--json"))).Sources,
		source{"busy", "ok"}, source{"dead", "failing"}, source{"quiet", "quiet"}, source{"stale", "stale"})
	wantText(t, w.run(0, "status").stdout, "nothing new since 2027-01-01", "503")
}

func TestAuditAndWhyCoverEvents(t *testing.T) {
	w := newWorkspace(t)
	out := w.hook("OUT_URL")
	w.job("load", "schedule: 0 9 * * *\nsink: {type: stdout}")
	w.job("after", "trigger: {type: job, job: load}\nsource: {type: file, path: note.txt}\nmessage: {text: '{{ .event.job }}'}"+toOut)
	w.run(1, "tick", at(4, "09:00"))
	w.audit(1, []string{"after", at(4, "10:00")}, "failed")
	wantText(t, w.run(0, "why", "after", "09:00", at(4, "10:00")).stdout, "on an event", "is failed")
	wantText(t, w.run(0, "why", "after", at(4, "10:00")).stdout, "a trigger's event also runs it")
	w.write("note.txt", "here")
	w.audit(0, []string{"after", at(4, "10:00"), "--rerun"}, "delivered")
	wantList(t, "messages", texts(out), "load")
}

func TestNoStateIsMadeForAnEmptyJobsFolder(t *testing.T) {
	w := emptyWorkspace(t)
	w.write("jobs.d/README.md", "")
	wantText(t, w.run(1, "tick").stderr, "holds no job file")
	wantEqual(t, "state exists", w.exists(".runner"), false)
}
