//go:build integration

package e2e

import (
	"database/sql"
	"strconv"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql"
)

// mariadb starts a server and gives its dsn.
func (w *workspace) mariadb() (string, *sql.DB) {
	w.t.Helper()
	s, address := newServer(w.t, "apt-get install mariadb-server"), freeAddress(w.t)
	s.elsewhere = "/usr/sbin"
	s.dropRoot()
	options := []string{"--no-defaults", "--datadir=" + s.dir + "/data", "--innodb-log-file-size=4M", "--innodb-flush-method=nosync", "--skip-name-resolve"}
	s.prepare("mariadb-install-db", append(options, "--skip-test-db")...)
	s.prepare("sh", "-c", `printf "create database shop character set utf8mb4;\ngrant all on *.* to runner@'127.0.0.1' identified by 'correct-horse';\n" > init.sql`)
	db, err := sql.Open("mysql", "runner:correct-horse@tcp("+address+")/shop?multiStatements=true")
	must(w.t, err)
	db.SetMaxIdleConns(0)
	s.start(func() bool { return db.Ping() == nil }, "mariadbd", append(options, "--bind-address=127.0.0.1", "--port="+portOf(address),
		"--socket="+s.dir+"/socket", "--init-file="+s.dir+"/init.sql", "--default-time-zone=-03:00")...)
	return "mysql://runner:correct-horse@" + address + "/shop", db
}

// wantReads runs a job for each query, whose one arg is the date if it has a placeholder. It wants the data as JSON,
// or for "error: …" a failure with those words.
func (w *workspace) wantReads(cases map[string]string) {
	w.t.Helper()
	for query, want := range cases {
		args := ""
		if strings.ContainsAny(query, "?$") {
			args = `"{{ .date }}"`
		}
		w.job("read", `{timezone: Asia/Shanghai, if_empty: run, once_per: run, message: {text: "{{ toJson .sources.sql.data }}"}, sink: {type: stdout},
  source: {type: sql, dsn: "${DSN}", args: [`+args+`], query: `+strconv.Quote(query)+`}}`)
		if words, fails := strings.CutPrefix(want, "error: "); fails {
			said := w.run(1, "once", "read", "--force", at(4, "09:00"))
			wantText(w.t, said.stdout+said.stderr, words)
		} else {
			wantText(w.t, w.run(0, "once", "read", "--force", at(4, "09:00")).stdout, want)
		}
	}
}

func TestRealPostgreSQLReads(t *testing.T) {
	w := newWorkspace(t)
	dsn, db := w.postgres()
	_, err := db.Exec(`
		create table t (day date, at timestamptz, wall timestamp, price numeric, exact numeric, huge numeric, n bigint, ok boolean,
			doc jsonb, raw bytea, part real, name text);
		insert into t values ('2027-01-04', '2027-01-03 17:00Z', '2027-01-04 09:00:00.5', 19.90, 12345678901234567890.10, 1e22,
			9007199254740993, true, '{"a":[1]}', '\x00ff', 0.1, null);
		create function wipe() returns int language sql as 'delete from t returning 1'`)
	must(t, err)
	w.env["DSN"] = dsn
	w.wantReads(map[string]string{
		"select * from t where at::date = $1": `[{"at":"2027-01-04T01:00:00+08:00","day":"2027-01-04","doc":{"a":[1]},"exact":"12345678901234567890.10",` +
			`"huge":10000000000000000000000,"n":9007199254740993,"name":null,"ok":true,"part":0.1,"price":19.9,"raw":"AP8=","wall":"2027-01-04T09:00:00.5+08:00"}]`,
		"select 'NaN'::numeric a, 'infinity'::timestamp b, '9:30'::time c, array[1,2] d": `[{"a":"NaN","b":"infinity","c":"09:30:00","d":"{1,2}"}]`,
		"select * from t where day > $1":                                                 "[]",
		"select wipe()":                                                                  "error: read-only",
		"select 1; commit; delete from t":                                                "error: multiple commands",
		"select 1, 2":                                                                    "error: two columns",
		"select repeat('x', 100000), generate_series(1, 100000000)":                      "error: 32 MiB",
	})
	var rows int
	must(t, db.QueryRow("select count(*) from t").Scan(&rows))
	wantEqual(t, "rows", rows, 1)
}

func TestRealMariaDB(t *testing.T) {
	w := newWorkspace(t)
	dsn, db := w.mariadb()
	_, err := db.Exec(`
		create table t (day date primary key, at timestamp null, wall datetime(1), price decimal(9,2), exact decimal(30,2), n bigint unsigned,
			ok boolean, flags bit(9), raw blob, part float, name text, nothing int) engine MyISAM;
		create function wipe() returns int begin delete from t; return 1; end`)
	must(t, err)
	w.env["DSN"] = dsn
	const insert = `{message: {text: a}, sink: {type: sql, dsn: "${DSN}", args: ["{{ .date }}", "12345678901234567890.10", "18446744073709551615", "it's; 茶"],
  query: "insert into t values (?, from_unixtime(1799024400), '2027-01-04 09:00:00.5', 19.90, ?, ?, true, 257, x'00ff', 0.1, ?, null)"}}`
	w.job("insert", insert)
	w.once("ok", "insert", at(4, "08:00"))
	w.job("twice", insert)
	wantText(t, w.once("failed/undelivered", "twice", at(4, "08:00")).Error, "Duplicate entry")

	for _, options := range []string{"", "?multiStatements=true&parseTime=true"} {
		w.env["DSN"] = dsn + options
		w.wantReads(map[string]string{
			"select * from t where day = ?": `[{"at":"2027-01-04T09:00:00+08:00","day":"2027-01-04","exact":"12345678901234567890.10","flags":257,` +
				`"n":18446744073709551615,"name":"it's; 茶","nothing":null,"ok":1,"part":0.1,"price":19.9,"raw":"AP8=","wall":"2027-01-04T09:00:00.5+08:00"}]`,
			"select sum(price) a, concat(name, 1) b, json_object('k', 1) c from t": `[{"a":19.9,"b":"it's; 茶1","c":"{\"k\": 1}"}]`,
			"select * from t where day > ?":                                        "[]",
			"select wipe()":                                                        "error: READ ONLY",
			"select 1; commit; delete from t":                                      "error: syntax",
			"select repeat('x', 100000) from seq_1_to_100000000":                   "error: 32 MiB",
		})
	}
	var rows int
	must(t, db.QueryRow("select count(*) from t").Scan(&rows))
	wantEqual(t, "rows", rows, 1)

	w.env["DSN"] = strings.Replace(dsn, "correct-horse", "wrong-horse", 1)
	w.wantReads(map[string]string{"select 1": "error: Access denied"})
}
