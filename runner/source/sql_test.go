package source

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"runner/runner/kind/kindtest"
)

func loadQuery(t *testing.T, query string) fixture {
	t.Helper()
	f := load(t, `{type: sql, dsn: "sqlite:a.db", args: ["{{ .date }}"], query: `+strconv.Quote(query)+"}")
	db, err := sql.Open("sqlite", filepath.Join(f.Call.Root, "a.db")+"?_pragma=synchronous(0)")
	if err == nil {
		_, err = db.Exec(`create table t (day date, at datetime, ok boolean, doc json, raw blob, price decimal(9,2), n int, name text);
			insert into t values ('2027-01-04', '2027-01-04 01:00:00', 1, '{"a":[1]}', x'00ff', 19.90, 9007199254740993, null)`)
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestSQL(t *testing.T) {
	const endless = "with recursive n(i) as (select 1 union all select i+1 from n) "
	for query, want := range map[string]string{
		"select * from t where day = ?": `[{"at":"2027-01-04T09:00:00+08:00","day":"2027-01-04","doc":{"a":[1]},"n":9007199254740993,` +
			`"name":null,"ok":true,"price":19.9,"raw":"AP8="}]`,
		"/* a; */ -- it's\nselect ';' a, 9e999 b; -- end":    `[{"a":";","b":"+Inf"}]`,
		"select * from t where day > ?":                      "[]",
		"select n, n from t":                                 `error: two columns are named "n"`,
		"select 1; commit; delete from t":                    "error: several statements",
		"with a as (select 1) delete from t":                 "error: readonly",
		endless + "select hex(zeroblob(500000)) wide from n": "error: 32 MiB",
	} {
		wantData(t, loadQuery(t, query), want)
	}
	if got := fetch(t, loadQuery(t, "select price, name, 'a,b' day from t")).Text; got != "price,name,day\n19.9,,\"a,b\"\n" {
		t.Errorf("the text is %q", got)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	f := loadQuery(t, endless+"select i from n where i < 2")
	if _, err := f.Kind.Fetch(ctx, f.Call); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("an endless query gave %v", err)
	}
}

func TestSQLCreatesNoFile(t *testing.T) {
	f := load(t, `{type: sql, dsn: "sqlite:a.db", query: select 1}`)
	wantData(t, f, "error: no database file")
	if left, _ := os.ReadDir(f.Call.Root); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestServiceKeys(t *testing.T) {
	const app, database = "type: feishu, app_id: a, app_secret: '${S}', ", "type: sql, dsn: '${D}', query: "
	for entry, want := range map[string]string{
		database + "'delete from t'":                          "only reads",
		database + "'/*! drop table t */ select 1'":           "only reads",
		database + "'/**/ drop /**/ select 1'":                "only reads",
		database + "'select {{ .date }}'":                     "never a template",
		"type: ical, url: 'ftp://example.com/a.ics'":          "https://",
		"type: ical, url: a.ics, days: 0":                     "days",
		"type: notion, token: '${T}'":                         "database, page",
		"type: notion, token: '${T}', page: notes":            "no Notion id",
		app + "document: a, calendar: b":                      "two sources",
		app + "document: a, days: 2":                          "only with calendar",
		app + "base: a":                                       "needs table",
		app + "base: a, table: b, view: c, query: {sort: []}": "ignores a view",
	} {
		if got := kindtest.Problems(kindtest.Source, Kinds, "{"+entry+"}"); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}

func TestSQLiteGetsNumbersAsNumbers(t *testing.T) {
	root := loadQuery(t, "select ?").Call.Root
	for arg, want := range map[string]string{`0`: "integer", `-0.50`: "real", `"{{ add 1 2 }}"`: "integer", `"{{ .slot.Year }}"`: "integer",
		`"0"`: "text", `007`: "text", `"{{ date \"2006\" .slot }}"`: "text", `99999999999999999999`: "text"} {
		f := load(t, `{type: sql, dsn: "sqlite:`+filepath.Join(root, "a.db")+`", query: "select typeof(?) t", args: [`+arg+`]}`)
		wantData(t, f, `[{"t":"`+want+`"}]`)
	}
}
