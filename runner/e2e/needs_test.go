package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func needing(needs string) string {
	return "schedule: 0 9 * * *\ngrace: 2h\nmessage: {text: '{{ .job }}'}\nneeds: " + needs + toOut
}

func TestNeedsOrderJobsWithinOneTick(t *testing.T) {
	w := newWorkspace(t)
	out := w.hook("OUT_URL")
	w.job("a", needing("[b, c]"))
	w.job("b", needing("c"))
	w.job("c", needing("[]"))
	for day := 4; day < 14; day++ {
		w.run(0, "tick", at(day, "09:00"))
		wantEqual(t, fmt.Sprint("messages by day ", day), strings.Join(texts(out), ""), strings.Repeat("cba", day-3))
	}
}

func TestNeedsWaitForAllEntries(t *testing.T) {
	w := newWorkspace(t)
	out := w.hook("OUT_URL")
	w.job("a", needing("b"))
	w.job("b", needing("[]")+"for_each: {x: {}, z: {}}\nwhen: vars.key == 'x'")
	w.run(0, "tick", at(4, "09:00"))
	wantList(t, "messages", texts(out), "b", "a")
}

func TestNeedsFailAloudWhenGraceEnds(t *testing.T) {
	w := newWorkspace(t)
	out, ops := w.hook("OUT_URL"), w.ops()
	w.job("load", "sink: {type: command, run: ['true']}")
	w.job("report", needing("load")+opsAlert)
	w.once("ok", "load", at(3, "23:00"))
	w.tick(at(4, "09:00"), "waiting/needs")
	w.audit(0, []string{at(4, "09:30")}, "pending")
	wantList(t, "alerts while waiting", headings(ops))
	wantText(t, only(t, w.tick(at(4, "11:00"), "failed/needs")).Error, "load has not succeeded on 2027-01-04")
	wantList(t, "alerts", headings(ops), "report failed")

	w.tick(at(5, "09:00"), "waiting/needs")
	w.once("ok", "load", at(5, "10:00"))
	w.tick(at(5, "10:01"), "ok")
	wantList(t, "messages", texts(out), "report")
}

func TestValidateFindsCyclesAndUnknownJobs(t *testing.T) {
	w := newWorkspace(t)
	w.job("a", needing("b"))
	w.job("b", "trigger: {type: job, job: a}"+toOut)
	w.job("self", needing("self"))
	w.job("typo", needing("selv"))
	out := w.run(1, "validate")
	wantText(t, out.stdout+out.stderr, "a.yaml:4:8", "a → b → a", "b → a → b", "self → self", `no job named "selv"`)
}

func TestReloadRejectsBadLinksUntilTheOtherJobIsMended(t *testing.T) {
	w := newWorkspace(t)
	out := w.hook("OUT_URL")
	w.job("a", needing("b"))
	wantText(t, w.run(0, "tick", at(4, "08:00")).stderr, "there is no job named")
	w.job("b", needing("[]"))
	w.run(0, "tick", at(4, "09:00"))
	w.job("b", needing("a"))
	wantText(t, w.run(0, "tick", at(5, "09:00")).stderr, "wait for each other")
	wantText(t, w.status("b").Problem, "wait for each other")
	w.job("a", needing("[]"))
	w.run(0, "tick", at(5, "12:00"))
	w.run(0, "tick", at(6, "09:00"))
	wantList(t, "messages", texts(out), "b", "a", "b", "a", "a", "b")
}
