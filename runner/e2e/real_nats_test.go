//go:build integration

package e2e

import (
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const natsPassword = "correct-horse"

// broker is a nats-server whose streams outlast its stops.
type broker struct{ address, store string }

func newBroker(w *workspace) broker {
	b := broker{freeAddress(w.t), w.t.TempDir()}
	w.env["NATS_URL"] = "nats://runner:" + natsPassword + "@" + b.address
	return b
}

// start serves until the test ends.
func (b broker) start(t *testing.T) jetstream.JetStream {
	server := newServer(t, "apt-get install nats-server")
	server.elsewhere = "/usr/sbin"
	server.start(listening(b.address), "nats-server", "--jetstream", "--store_dir", b.store, "--addr", "127.0.0.1", "--port", portOf(b.address),
		"--user", "runner", "--pass", natsPassword)
	conn, err := nats.Connect(b.address, nats.UserInfo("runner", natsPassword))
	must(t, err)
	t.Cleanup(conn.Close)
	api, err := jetstream.New(conn)
	must(t, err)
	return api
}

func addOrders(t *testing.T, api jetstream.JetStream, retention jetstream.RetentionPolicy) jetstream.Stream {
	stream, err := api.CreateStream(t.Context(), jetstream.StreamConfig{Name: "ORDERS", Subjects: []string{"orders.>"}, Retention: retention})
	must(t, err)
	return stream
}

func publish(t *testing.T, api jetstream.JetStream, subject, body string, options ...jetstream.PublishOpt) {
	t.Helper()
	_, err := api.Publish(t.Context(), subject, []byte(body), options...)
	must(t, err)
}

func TestRealNATSRunsEachMessageOnce(t *testing.T) {
	w := newWorkspace(t)
	b, out := newBroker(w), w.hook("OUT_URL")
	job := func(keys string) {
		w.job("orders", triggered(`{type: nats, url: "${NATS_URL}", `+keys+`}`, "{{ .event.name }} {{ .event.id }} {{ .event.body.n }}"))
	}
	job("subject: orders.new")
	var daemon *process
	t.Run("the daemon is away", func(t *testing.T) {
		api := b.start(t)
		addOrders(t, api, jetstream.LimitsPolicy)
		daemon = w.daemon()
		publish(t, api, "orders.new", `{"n":"a"}`)
		waitForTexts(t, out, "orders.new 1 a")
		daemon.stop()
		publish(t, api, "orders.paid", `{"n":"b"}`)
		publish(t, api, "orders.new", `{"n":"c"}`, jetstream.WithMsgID("mine"))
		daemon = w.daemon()
		waitForTexts(t, out, "orders.new 1 a", "orders.new mine c")
	})
	daemon.waitForLog("trying again")
	api := b.start(t)
	publish(t, api, "orders.new", `{"n":"d"}`)
	waitForTexts(t, out, "orders.new 1 a", "orders.new mine c", "orders.new 4 d")

	job("subject: orders.>, stream: ORDERS, durable: wider") // a new consumer is given all of them again
	publish(t, api, "orders.paid", `{"n":"e"}`)
	waitForTexts(t, out, "orders.new 1 a", "orders.new mine c", "orders.new 4 d", "orders.paid 2 b", "orders.paid 5 e")
	wantNoText(t, daemon.stop().stderr, natsPassword)
}

func TestRealNATSAcknowledgesOnlyWhatIsStored(t *testing.T) {
	w := newWorkspace(t)
	api, out, ops := newBroker(w).start(t), w.hook("OUT_URL"), w.ops()
	w.env["TMPDIR"] = t.TempDir()
	w.job("orders", triggered(`{type: nats, url: "${NATS_URL}", subject: orders.new}`, "{{ .event.body }}")+opsAlert)
	daemon := w.daemon()
	waitUntil(t, "the lack of a stream is alerted", func() bool { return len(ops.Messages()) == 1 })
	wantText(t, texts(ops)[0], "no stream for orders.new")
	stream := addOrders(t, api, jetstream.WorkQueuePolicy)
	waitUntil(t, "the recovery is alerted", func() bool { return len(ops.Messages()) == 2 })
	wantList(t, "alerts", headings(ops), "the nats trigger of orders failed", "the nats trigger of orders has recovered")
	queued := func() uint64 {
		info, err := stream.Info(t.Context())
		must(t, err)
		return info.State.Msgs
	}

	db := w.database()
	defer db.Close()
	_, err := db.Exec(`CREATE TRIGGER refuse BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'no room'); END`)
	must(t, err)
	publish(t, api, "orders.new", "plain text")
	daemon.waitForLog("no room")
	wantEqual(t, "unacknowledged messages", queued(), 1)
	_, err = db.Exec(`DROP TRIGGER refuse`)
	must(t, err)
	waitForTexts(t, out, "plain text")
	waitUntil(t, "the message is acknowledged", func() bool { return queued() == 0 })
}

func TestRealNATSRefusesAPassword(t *testing.T) {
	w := newWorkspace(t)
	newBroker(w).start(t)
	ops := w.ops()
	w.env["NATS_URL"] = strings.Replace(w.env["NATS_URL"], natsPassword, "wrong-horse", 1)
	w.job("orders", triggered(`{type: nats, url: "${NATS_URL}", subject: orders.new}`, "x")+opsAlert)
	daemon := w.daemon()
	waitUntil(t, "it is alerted", func() bool { return len(ops.Messages()) == 1 })
	wantText(t, texts(ops)[0], "Authorization Violation")
	wantNoText(t, daemon.stop().stderr+texts(ops)[0], "wrong-horse")
}
