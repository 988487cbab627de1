package e2e

import (
	"fmt"
	"testing"
)

const approvedByBoss = `approval: {notify: {type: webhook, url: "${BOSS_URL}"}, expires: 2h}` + "\n" + opsAlert

func TestApproval(t *testing.T) {
	start := func(t *testing.T) (news, string) {
		w := newNews(t, approvedByBoss)
		boss, ops := w.hook("BOSS_URL"), w.ops()
		id := w.tick(at(4, "09:00"), "waiting/approval")[0].ID
		wantText(t, only(t, texts(boss)), "The digest", "runner approve "+id, "runner reject "+id)
		w.tick(at(4, "10:00"))
		w.once("waiting/approval", "news", at(4, "10:00"))
		wantList(t, "requests", []int{w.robot.Requests(), boss.Requests(), ops.Requests()}, 0, 1, 0)
		w.feed.publish()
		return w, id
	}
	t.Run("approve sends the saved text", func(t *testing.T) {
		w, id := start(t)
		w.act("ok", "approve", id, at(4, "10:30"))
		wantText(t, w.run(1, "approve", id, at(4, "10:31")).stderr, "awaits no approval")
		wantList(t, "messages", texts(w.robot), "The digest.")
		wantEqual(t, "model calls", w.modelCalls(), 1)
	})
	t.Run("reject consumes the items", func(t *testing.T) {
		w, id := start(t)
		w.act("skipped/rejected", "reject", id, at(4, "10:30"))
		w.tick(at(5, "09:00"), "skipped/nothing-new")
		wantEqual(t, "requests", w.robot.Requests(), 0)
	})
	t.Run("expiry releases them and alerts", func(t *testing.T) {
		w, _ := start(t)
		ops := w.ops()
		w.tick(at(4, "11:01"), "failed/expired")
		wantText(t, only(t, texts(ops)), "nobody approved")
		wantEqual(t, "items", w.tick(at(5, "09:00"), "waiting/approval")[0].Items, 2)
	})
	t.Run("a late approval sends nothing", func(t *testing.T) {
		w, id := start(t)
		w.act("failed/expired", "approve", id, at(4, "11:01"))
		wantEqual(t, "requests", w.robot.Requests(), 0)
	})
}

func TestApprovalOnOneSinkHoldsOnlyThatSink(t *testing.T) {
	w := newNews(t)
	wecom, ops := w.wecom(), w.ops()
	w.job("news", listing+`sink: [team, {type: wecom, url: "${WECOM_URL}", approval: {expires: 3d}}]`+"\n"+opsAlert)
	first := w.tick(at(4, "09:00"), "waiting/approval")[0]
	wantEqual(t, "deliveries", fmt.Sprint(first.Deliveries), "[{team sent} {wecom pending}]")
	wantList(t, "alerts", headings(ops), "news awaits approval")
	w.feed.publish("gamma")
	second := w.tick(at(5, "09:00"), "waiting/approval")[0]
	w.act("ok", "reject", second.ID, at(5, "10:00"))
	w.act("ok", "approve", first.ID, at(5, "10:00"))
	wantList(t, "team", texts(w.robot), "alpha beta", "gamma")
	wantList(t, "wecom", texts(wecom), "alpha beta")
}

func TestEachNotifiedSinkIsAsked(t *testing.T) {
	w := newNews(t, `approval: {notify: [{type: webhook, url: "${ANN_URL}"}, {type: webhook, url: "${BOB_URL}"}]}`)
	ann, bob := w.hook("ANN_URL"), w.hook("BOB_URL")
	w.tick(at(4, "09:00"), "waiting/approval")
	wantList(t, "requests", []int{ann.Requests(), bob.Requests()}, 1, 1)
}
